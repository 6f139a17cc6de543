// Finding the devices, and running the nodes of a graph. This source has no device code.
#include "backend.h"

void run_unary(Backend &backend, tl_tensor *out);
void run_binary(Backend &backend, tl_tensor *out);
void run_scale(Backend &backend, tl_tensor *out);
void run_norm(Backend &backend, tl_tensor *out);
void run_softmax(Backend &backend, tl_tensor *out);
void run_rope(Backend &backend, tl_tensor *out);
void run_copy(Backend &backend, tl_tensor *out);
void run_rows(Backend &backend, tl_tensor *out);
void run_reduce(Backend &backend, tl_tensor *out);
void run_argmax(Backend &backend, tl_tensor *out);
void run_argsort(Backend &backend, tl_tensor *out);
void run_concat(Backend &backend, tl_tensor *out);
void run_pad(Backend &backend, tl_tensor *out);
void run_pooling(Backend &backend, tl_tensor *out);
void run_im2col(Backend &backend, tl_tensor *out);
void run_upscale(Backend &backend, tl_tensor *out);
void run_quantize(Backend &backend, tl_tensor *out);
void run_matvec(Backend &backend, tl_tensor *out);

using Runner = void (*)(Backend &, tl_tensor *);

static Runner runner_of(tl_op op) {
    switch (op) {
    case TL_OP_RELU: case TL_OP_SIGMOID: case TL_OP_SILU: case TL_OP_TANH: case TL_OP_GELU: return run_unary;
    case TL_OP_ADD: case TL_OP_MUL: case TL_OP_DIV: case TL_OP_MAX: return run_binary;
    case TL_OP_SCALE: case TL_OP_CLAMP: return run_scale;
    case TL_OP_LAYER_NORM: case TL_OP_RMS_NORM: return run_norm;
    case TL_OP_SOFTMAX: return run_softmax;
    case TL_OP_ROPE: return run_rope;
    case TL_OP_COPY: case TL_OP_CAST: return run_copy;
    case TL_OP_GET_ROWS: case TL_OP_SET_ROWS: return run_rows;
    case TL_OP_SUM_ROWS: case TL_OP_MEAN_ROWS: case TL_OP_MAX_ROWS: return run_reduce;
    case TL_OP_ARGMAX: return run_argmax;
    case TL_OP_ARGSORT: return run_argsort;
    case TL_OP_CONCAT: return run_concat;
    case TL_OP_PAD: return run_pad;
    case TL_OP_POOL_2D: return run_pooling;
    case TL_OP_IM2COL: return run_im2col;
    case TL_OP_UPSCALE: return run_upscale;
    case TL_OP_QUANTIZE: case TL_OP_DEQUANTIZE: return run_quantize;
    case TL_OP_MATVEC: return run_matvec;
    default: return nullptr;
    }
}

std::vector<std::unique_ptr<Backend>> open_backends() {
    int count = 0;
    TL_CHECK(cudaGetDeviceCount(&count));
    std::vector<std::unique_ptr<Backend>> backends;
    for (int device = 0; device < count; ++device) {
        cudaDeviceProp properties;
        TL_CHECK(cudaGetDeviceProperties(&properties, device));
        auto backend = std::make_unique<Backend>();
        backend->device = device;
        backend->name = std::string(properties.name) + " #" + std::to_string(device);
        backend->pool = new_pool(device);
        backends.push_back(std::move(backend));
    }
    return backends;
}

tl_status run_graph(Backend &backend, const std::vector<tl_tensor *> &nodes) {
    TL_CHECK(cudaSetDevice(backend.device));
    for (tl_tensor *node : nodes) {
        const Runner run = runner_of(node->op);
        if (run == nullptr) return TL_UNSUPPORTED;
        if (node->data == nullptr) node->data = backend.scratch[node] = backend.pool->allocate(tl_bytes(node));
        run(backend, node);
        TL_CHECK(cudaGetLastError());
    }
    TL_CHECK(cudaStreamSynchronize(backend.stream()));
    return TL_OK;
}
