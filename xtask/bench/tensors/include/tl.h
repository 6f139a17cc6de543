// The public C interface of a tensor library. Every source reads it, and no kernel depends on its functions.
#pragma once

#ifdef TL_SHARED
#    ifdef _WIN32
#        define TL_API __declspec(dllexport) extern
#    else
#        define TL_API __attribute__((visibility("default"))) extern
#    endif
#else
#    define TL_API extern
#endif

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#define TL_MAX_DIMS 4
#define TL_MAX_SOURCES 4
#define TL_MAX_PARAMS 16
#define TL_MAX_NAME 64

#define TL_ASSERT(x) if (!(x)) tl_abort(__FILE__, __LINE__, "assertion failed: %s", #x)

#ifdef __cplusplus
extern "C" {
#endif

enum tl_status { TL_OK, TL_OUT_OF_MEMORY, TL_UNSUPPORTED, TL_FAILED, TL_CANCELLED };
enum tl_type { TL_F32, TL_F16, TL_BF16, TL_I32, TL_Q4, TL_Q8, TL_TYPE_COUNT };
enum tl_order { TL_ASCENDING, TL_DESCENDING };
enum tl_pooling { TL_POOL_MAX, TL_POOL_MEAN };
enum tl_log_level { TL_LOG_DEBUG, TL_LOG_INFO, TL_LOG_WARNING, TL_LOG_ERROR };

enum tl_op {
    TL_OP_NONE,
    TL_OP_ABS,
    TL_OP_NEG,
    TL_OP_STEP,
    TL_OP_SGN,
    TL_OP_RELU,
    TL_OP_LEAKY_RELU,
    TL_OP_ELU,
    TL_OP_SIGMOID,
    TL_OP_HARD_SIGMOID,
    TL_OP_TANH,
    TL_OP_GELU,
    TL_OP_GELU_QUICK,
    TL_OP_SILU,
    TL_OP_HARD_SWISH,
    TL_OP_EXP,
    TL_OP_LOG,
    TL_OP_SQRT,
    TL_OP_SQR,
    TL_OP_SIN,
    TL_OP_COS,
    TL_OP_FLOOR,
    TL_OP_CEIL,
    TL_OP_ROUND,
    TL_OP_ADD,
    TL_OP_SUB,
    TL_OP_MUL,
    TL_OP_DIV,
    TL_OP_MIN,
    TL_OP_MAX,
    TL_OP_POW,
    TL_OP_SCALE,
    TL_OP_CLAMP,
    TL_OP_LAYER_NORM,
    TL_OP_RMS_NORM,
    TL_OP_L2_NORM,
    TL_OP_GROUP_NORM,
    TL_OP_SOFTMAX,
    TL_OP_ROPE,
    TL_OP_COPY,
    TL_OP_CAST,
    TL_OP_GET_ROWS,
    TL_OP_SET_ROWS,
    TL_OP_SUM_ROWS,
    TL_OP_MEAN_ROWS,
    TL_OP_MAX_ROWS,
    TL_OP_ARGMAX,
    TL_OP_ARGSORT,
    TL_OP_TOP_K,
    TL_OP_CONCAT,
    TL_OP_PAD,
    TL_OP_POOL_1D,
    TL_OP_POOL_2D,
    TL_OP_IM2COL,
    TL_OP_CONV_1D,
    TL_OP_CONV_2D,
    TL_OP_UPSCALE,
    TL_OP_DEQUANTIZE,
    TL_OP_QUANTIZE,
    TL_OP_MATVEC,
    TL_OP_MATMUL,
    TL_OP_OUTER_PRODUCT,
    TL_OP_REPEAT,
    TL_OP_ROLL,
    TL_OP_CUMSUM,
    TL_OP_DIAGONAL_MASK,
    TL_OP_ATTENTION,
    TL_OP_CROSS_ENTROPY,
    TL_OP_COUNT,
};

struct tl_context;
struct tl_graph;
struct tl_buffer;
struct tl_device;
struct tl_stream;
struct tl_event;
struct tl_scheduler;
struct tl_file;
struct tl_optimizer;

struct tl_tensor {
    enum tl_type type;
    enum tl_op op;
    int64_t shape[TL_MAX_DIMS];
    size_t strides[TL_MAX_DIMS];
    int32_t params[TL_MAX_PARAMS];
    struct tl_tensor *sources[TL_MAX_SOURCES];
    struct tl_buffer *buffer;
    void *data;
    char name[TL_MAX_NAME];
};

typedef void (*tl_log_callback)(enum tl_log_level level, const char *text, void *user);

__attribute__((noreturn, format(printf, 3, 4)))
TL_API void tl_abort(const char *file, int line, const char *format, ...);
TL_API void tl_set_log_callback(tl_log_callback callback, void *user);
TL_API const char *tl_op_name(enum tl_op op);
TL_API const char *tl_type_name(enum tl_type type);
TL_API size_t tl_type_size(enum tl_type type);

// Objects.
TL_API struct tl_context *tl_context_new(size_t capacity);
TL_API void tl_context_free(struct tl_context *context);
TL_API void tl_context_reset(struct tl_context *context);
TL_API size_t tl_context_size(const struct tl_context *context);
TL_API const char *tl_context_name(const struct tl_context *context);
TL_API void tl_context_set_name(struct tl_context *context, const char *name);
TL_API enum tl_status tl_context_synchronize(struct tl_context *context);
TL_API void tl_context_print(const struct tl_context *context, FILE *out);

TL_API struct tl_graph *tl_graph_new(size_t capacity);
TL_API void tl_graph_free(struct tl_graph *graph);
TL_API void tl_graph_reset(struct tl_graph *graph);
TL_API size_t tl_graph_size(const struct tl_graph *graph);
TL_API const char *tl_graph_name(const struct tl_graph *graph);
TL_API void tl_graph_set_name(struct tl_graph *graph, const char *name);
TL_API enum tl_status tl_graph_synchronize(struct tl_graph *graph);
TL_API void tl_graph_print(const struct tl_graph *graph, FILE *out);

TL_API struct tl_buffer *tl_buffer_new(size_t capacity);
TL_API void tl_buffer_free(struct tl_buffer *buffer);
TL_API void tl_buffer_reset(struct tl_buffer *buffer);
TL_API size_t tl_buffer_size(const struct tl_buffer *buffer);
TL_API const char *tl_buffer_name(const struct tl_buffer *buffer);
TL_API void tl_buffer_set_name(struct tl_buffer *buffer, const char *name);
TL_API enum tl_status tl_buffer_synchronize(struct tl_buffer *buffer);
TL_API void tl_buffer_print(const struct tl_buffer *buffer, FILE *out);

TL_API struct tl_device *tl_device_new(size_t capacity);
TL_API void tl_device_free(struct tl_device *device);
TL_API void tl_device_reset(struct tl_device *device);
TL_API size_t tl_device_size(const struct tl_device *device);
TL_API const char *tl_device_name(const struct tl_device *device);
TL_API void tl_device_set_name(struct tl_device *device, const char *name);
TL_API enum tl_status tl_device_synchronize(struct tl_device *device);
TL_API void tl_device_print(const struct tl_device *device, FILE *out);

TL_API struct tl_stream *tl_stream_new(size_t capacity);
TL_API void tl_stream_free(struct tl_stream *stream);
TL_API void tl_stream_reset(struct tl_stream *stream);
TL_API size_t tl_stream_size(const struct tl_stream *stream);
TL_API const char *tl_stream_name(const struct tl_stream *stream);
TL_API void tl_stream_set_name(struct tl_stream *stream, const char *name);
TL_API enum tl_status tl_stream_synchronize(struct tl_stream *stream);
TL_API void tl_stream_print(const struct tl_stream *stream, FILE *out);

TL_API struct tl_event *tl_event_new(size_t capacity);
TL_API void tl_event_free(struct tl_event *event);
TL_API void tl_event_reset(struct tl_event *event);
TL_API size_t tl_event_size(const struct tl_event *event);
TL_API const char *tl_event_name(const struct tl_event *event);
TL_API void tl_event_set_name(struct tl_event *event, const char *name);
TL_API enum tl_status tl_event_synchronize(struct tl_event *event);
TL_API void tl_event_print(const struct tl_event *event, FILE *out);

TL_API struct tl_scheduler *tl_scheduler_new(size_t capacity);
TL_API void tl_scheduler_free(struct tl_scheduler *scheduler);
TL_API void tl_scheduler_reset(struct tl_scheduler *scheduler);
TL_API size_t tl_scheduler_size(const struct tl_scheduler *scheduler);
TL_API const char *tl_scheduler_name(const struct tl_scheduler *scheduler);
TL_API void tl_scheduler_set_name(struct tl_scheduler *scheduler, const char *name);
TL_API enum tl_status tl_scheduler_synchronize(struct tl_scheduler *scheduler);
TL_API void tl_scheduler_print(const struct tl_scheduler *scheduler, FILE *out);

TL_API struct tl_file *tl_file_new(size_t capacity);
TL_API void tl_file_free(struct tl_file *file);
TL_API void tl_file_reset(struct tl_file *file);
TL_API size_t tl_file_size(const struct tl_file *file);
TL_API const char *tl_file_name(const struct tl_file *file);
TL_API void tl_file_set_name(struct tl_file *file, const char *name);
TL_API enum tl_status tl_file_synchronize(struct tl_file *file);
TL_API void tl_file_print(const struct tl_file *file, FILE *out);

TL_API struct tl_optimizer *tl_optimizer_new(size_t capacity);
TL_API void tl_optimizer_free(struct tl_optimizer *optimizer);
TL_API void tl_optimizer_reset(struct tl_optimizer *optimizer);
TL_API size_t tl_optimizer_size(const struct tl_optimizer *optimizer);
TL_API const char *tl_optimizer_name(const struct tl_optimizer *optimizer);
TL_API void tl_optimizer_set_name(struct tl_optimizer *optimizer, const char *name);
TL_API enum tl_status tl_optimizer_synchronize(struct tl_optimizer *optimizer);
TL_API void tl_optimizer_print(const struct tl_optimizer *optimizer, FILE *out);

// Tensors and their views.
TL_API struct tl_tensor *tl_new_1d(struct tl_context *ctx, enum tl_type type, int64_t n0);
TL_API struct tl_tensor *tl_reshape_1d(struct tl_context *ctx, struct tl_tensor *a, int64_t n0);
TL_API struct tl_tensor *tl_view_1d(struct tl_context *ctx, struct tl_tensor *a, int64_t n0, size_t offset);
TL_API struct tl_tensor *tl_new_2d(struct tl_context *ctx, enum tl_type type, int64_t n0, int64_t n1);
TL_API struct tl_tensor *tl_reshape_2d(struct tl_context *ctx, struct tl_tensor *a, int64_t n0, int64_t n1);
TL_API struct tl_tensor *tl_view_2d(struct tl_context *ctx, struct tl_tensor *a, int64_t n0, int64_t n1, size_t offset);
TL_API struct tl_tensor *tl_new_3d(struct tl_context *ctx, enum tl_type type, int64_t n0, int64_t n1, int64_t n2);
TL_API struct tl_tensor *tl_reshape_3d(struct tl_context *ctx, struct tl_tensor *a, int64_t n0, int64_t n1, int64_t n2);
TL_API struct tl_tensor *tl_view_3d(struct tl_context *ctx, struct tl_tensor *a, int64_t n0, int64_t n1, int64_t n2, size_t offset);
TL_API struct tl_tensor *tl_new_4d(struct tl_context *ctx, enum tl_type type, int64_t n0, int64_t n1, int64_t n2, int64_t n3);
TL_API struct tl_tensor *tl_reshape_4d(struct tl_context *ctx, struct tl_tensor *a, int64_t n0, int64_t n1, int64_t n2, int64_t n3);
TL_API struct tl_tensor *tl_view_4d(struct tl_context *ctx, struct tl_tensor *a, int64_t n0, int64_t n1, int64_t n2, int64_t n3, size_t offset);
TL_API int64_t tl_count(const struct tl_tensor *a);
TL_API int64_t tl_rows(const struct tl_tensor *a);
TL_API int64_t tl_bytes(const struct tl_tensor *a);
TL_API bool tl_is_contiguous(const struct tl_tensor *a);
TL_API bool tl_is_transposed(const struct tl_tensor *a);
TL_API bool tl_is_permuted(const struct tl_tensor *a);
TL_API bool tl_is_empty(const struct tl_tensor *a);
TL_API bool tl_is_scalar(const struct tl_tensor *a);
TL_API bool tl_is_vector(const struct tl_tensor *a);
TL_API bool tl_is_matrix(const struct tl_tensor *a);
TL_API bool tl_is_quantized(const struct tl_tensor *a);

// The values of a model file.
TL_API uint8_t tl_file_get_u8(const struct tl_file *file, const char *key);
TL_API void tl_file_set_u8(struct tl_file *file, const char *key, uint8_t value);
TL_API int8_t tl_file_get_i8(const struct tl_file *file, const char *key);
TL_API void tl_file_set_i8(struct tl_file *file, const char *key, int8_t value);
TL_API uint16_t tl_file_get_u16(const struct tl_file *file, const char *key);
TL_API void tl_file_set_u16(struct tl_file *file, const char *key, uint16_t value);
TL_API int16_t tl_file_get_i16(const struct tl_file *file, const char *key);
TL_API void tl_file_set_i16(struct tl_file *file, const char *key, int16_t value);
TL_API uint32_t tl_file_get_u32(const struct tl_file *file, const char *key);
TL_API void tl_file_set_u32(struct tl_file *file, const char *key, uint32_t value);
TL_API int32_t tl_file_get_i32(const struct tl_file *file, const char *key);
TL_API void tl_file_set_i32(struct tl_file *file, const char *key, int32_t value);
TL_API uint64_t tl_file_get_u64(const struct tl_file *file, const char *key);
TL_API void tl_file_set_u64(struct tl_file *file, const char *key, uint64_t value);
TL_API int64_t tl_file_get_i64(const struct tl_file *file, const char *key);
TL_API void tl_file_set_i64(struct tl_file *file, const char *key, int64_t value);
TL_API float tl_file_get_f32(const struct tl_file *file, const char *key);
TL_API void tl_file_set_f32(struct tl_file *file, const char *key, float value);
TL_API double tl_file_get_f64(const struct tl_file *file, const char *key);
TL_API void tl_file_set_f64(struct tl_file *file, const char *key, double value);
TL_API bool tl_file_get_bool(const struct tl_file *file, const char *key);
TL_API void tl_file_set_bool(struct tl_file *file, const char *key, bool value);

// Operations. Each adds a node to the graph: a new tensor, one that overwrites `a`, or the gradient.
TL_API struct tl_tensor *tl_abs(struct tl_context *ctx, struct tl_tensor *a);
TL_API struct tl_tensor *tl_abs_in_place(struct tl_context *ctx, struct tl_tensor *a);
TL_API struct tl_tensor *tl_abs_backward(struct tl_context *ctx, struct tl_tensor *a, struct tl_tensor *gradient);

TL_API struct tl_tensor *tl_neg(struct tl_context *ctx, struct tl_tensor *a);
TL_API struct tl_tensor *tl_neg_in_place(struct tl_context *ctx, struct tl_tensor *a);
TL_API struct tl_tensor *tl_neg_backward(struct tl_context *ctx, struct tl_tensor *a, struct tl_tensor *gradient);

TL_API struct tl_tensor *tl_step(struct tl_context *ctx, struct tl_tensor *a);
TL_API struct tl_tensor *tl_step_in_place(struct tl_context *ctx, struct tl_tensor *a);
TL_API struct tl_tensor *tl_step_backward(struct tl_context *ctx, struct tl_tensor *a, struct tl_tensor *gradient);

TL_API struct tl_tensor *tl_sgn(struct tl_context *ctx, struct tl_tensor *a);
TL_API struct tl_tensor *tl_sgn_in_place(struct tl_context *ctx, struct tl_tensor *a);
TL_API struct tl_tensor *tl_sgn_backward(struct tl_context *ctx, struct tl_tensor *a, struct tl_tensor *gradient);

TL_API struct tl_tensor *tl_relu(struct tl_context *ctx, struct tl_tensor *a);
TL_API struct tl_tensor *tl_relu_in_place(struct tl_context *ctx, struct tl_tensor *a);
TL_API struct tl_tensor *tl_relu_backward(struct tl_context *ctx, struct tl_tensor *a, struct tl_tensor *gradient);

TL_API struct tl_tensor *tl_leaky_relu(struct tl_context *ctx, struct tl_tensor *a);
TL_API struct tl_tensor *tl_leaky_relu_in_place(struct tl_context *ctx, struct tl_tensor *a);
TL_API struct tl_tensor *tl_leaky_relu_backward(struct tl_context *ctx, struct tl_tensor *a, struct tl_tensor *gradient);

TL_API struct tl_tensor *tl_elu(struct tl_context *ctx, struct tl_tensor *a);
TL_API struct tl_tensor *tl_elu_in_place(struct tl_context *ctx, struct tl_tensor *a);
TL_API struct tl_tensor *tl_elu_backward(struct tl_context *ctx, struct tl_tensor *a, struct tl_tensor *gradient);

TL_API struct tl_tensor *tl_sigmoid(struct tl_context *ctx, struct tl_tensor *a);
TL_API struct tl_tensor *tl_sigmoid_in_place(struct tl_context *ctx, struct tl_tensor *a);
TL_API struct tl_tensor *tl_sigmoid_backward(struct tl_context *ctx, struct tl_tensor *a, struct tl_tensor *gradient);

TL_API struct tl_tensor *tl_hard_sigmoid(struct tl_context *ctx, struct tl_tensor *a);
TL_API struct tl_tensor *tl_hard_sigmoid_in_place(struct tl_context *ctx, struct tl_tensor *a);
TL_API struct tl_tensor *tl_hard_sigmoid_backward(struct tl_context *ctx, struct tl_tensor *a, struct tl_tensor *gradient);

TL_API struct tl_tensor *tl_tanh(struct tl_context *ctx, struct tl_tensor *a);
TL_API struct tl_tensor *tl_tanh_in_place(struct tl_context *ctx, struct tl_tensor *a);
TL_API struct tl_tensor *tl_tanh_backward(struct tl_context *ctx, struct tl_tensor *a, struct tl_tensor *gradient);

TL_API struct tl_tensor *tl_gelu(struct tl_context *ctx, struct tl_tensor *a);
TL_API struct tl_tensor *tl_gelu_in_place(struct tl_context *ctx, struct tl_tensor *a);
TL_API struct tl_tensor *tl_gelu_backward(struct tl_context *ctx, struct tl_tensor *a, struct tl_tensor *gradient);

TL_API struct tl_tensor *tl_gelu_quick(struct tl_context *ctx, struct tl_tensor *a);
TL_API struct tl_tensor *tl_gelu_quick_in_place(struct tl_context *ctx, struct tl_tensor *a);
TL_API struct tl_tensor *tl_gelu_quick_backward(struct tl_context *ctx, struct tl_tensor *a, struct tl_tensor *gradient);

TL_API struct tl_tensor *tl_silu(struct tl_context *ctx, struct tl_tensor *a);
TL_API struct tl_tensor *tl_silu_in_place(struct tl_context *ctx, struct tl_tensor *a);
TL_API struct tl_tensor *tl_silu_backward(struct tl_context *ctx, struct tl_tensor *a, struct tl_tensor *gradient);

TL_API struct tl_tensor *tl_hard_swish(struct tl_context *ctx, struct tl_tensor *a);
TL_API struct tl_tensor *tl_hard_swish_in_place(struct tl_context *ctx, struct tl_tensor *a);
TL_API struct tl_tensor *tl_hard_swish_backward(struct tl_context *ctx, struct tl_tensor *a, struct tl_tensor *gradient);

TL_API struct tl_tensor *tl_exp(struct tl_context *ctx, struct tl_tensor *a);
TL_API struct tl_tensor *tl_exp_in_place(struct tl_context *ctx, struct tl_tensor *a);
TL_API struct tl_tensor *tl_exp_backward(struct tl_context *ctx, struct tl_tensor *a, struct tl_tensor *gradient);

TL_API struct tl_tensor *tl_log(struct tl_context *ctx, struct tl_tensor *a);
TL_API struct tl_tensor *tl_log_in_place(struct tl_context *ctx, struct tl_tensor *a);
TL_API struct tl_tensor *tl_log_backward(struct tl_context *ctx, struct tl_tensor *a, struct tl_tensor *gradient);

TL_API struct tl_tensor *tl_sqrt(struct tl_context *ctx, struct tl_tensor *a);
TL_API struct tl_tensor *tl_sqrt_in_place(struct tl_context *ctx, struct tl_tensor *a);
TL_API struct tl_tensor *tl_sqrt_backward(struct tl_context *ctx, struct tl_tensor *a, struct tl_tensor *gradient);

TL_API struct tl_tensor *tl_sqr(struct tl_context *ctx, struct tl_tensor *a);
TL_API struct tl_tensor *tl_sqr_in_place(struct tl_context *ctx, struct tl_tensor *a);
TL_API struct tl_tensor *tl_sqr_backward(struct tl_context *ctx, struct tl_tensor *a, struct tl_tensor *gradient);

TL_API struct tl_tensor *tl_sin(struct tl_context *ctx, struct tl_tensor *a);
TL_API struct tl_tensor *tl_sin_in_place(struct tl_context *ctx, struct tl_tensor *a);
TL_API struct tl_tensor *tl_sin_backward(struct tl_context *ctx, struct tl_tensor *a, struct tl_tensor *gradient);

TL_API struct tl_tensor *tl_cos(struct tl_context *ctx, struct tl_tensor *a);
TL_API struct tl_tensor *tl_cos_in_place(struct tl_context *ctx, struct tl_tensor *a);
TL_API struct tl_tensor *tl_cos_backward(struct tl_context *ctx, struct tl_tensor *a, struct tl_tensor *gradient);

TL_API struct tl_tensor *tl_floor(struct tl_context *ctx, struct tl_tensor *a);
TL_API struct tl_tensor *tl_floor_in_place(struct tl_context *ctx, struct tl_tensor *a);
TL_API struct tl_tensor *tl_floor_backward(struct tl_context *ctx, struct tl_tensor *a, struct tl_tensor *gradient);

TL_API struct tl_tensor *tl_ceil(struct tl_context *ctx, struct tl_tensor *a);
TL_API struct tl_tensor *tl_ceil_in_place(struct tl_context *ctx, struct tl_tensor *a);
TL_API struct tl_tensor *tl_ceil_backward(struct tl_context *ctx, struct tl_tensor *a, struct tl_tensor *gradient);

TL_API struct tl_tensor *tl_round(struct tl_context *ctx, struct tl_tensor *a);
TL_API struct tl_tensor *tl_round_in_place(struct tl_context *ctx, struct tl_tensor *a);
TL_API struct tl_tensor *tl_round_backward(struct tl_context *ctx, struct tl_tensor *a, struct tl_tensor *gradient);

TL_API struct tl_tensor *tl_add(struct tl_context *ctx, struct tl_tensor *a, struct tl_tensor *b);
TL_API struct tl_tensor *tl_add_in_place(struct tl_context *ctx, struct tl_tensor *a, struct tl_tensor *b);
TL_API struct tl_tensor *tl_add_backward(struct tl_context *ctx, struct tl_tensor *a, struct tl_tensor *gradient);

TL_API struct tl_tensor *tl_sub(struct tl_context *ctx, struct tl_tensor *a, struct tl_tensor *b);
TL_API struct tl_tensor *tl_sub_in_place(struct tl_context *ctx, struct tl_tensor *a, struct tl_tensor *b);
TL_API struct tl_tensor *tl_sub_backward(struct tl_context *ctx, struct tl_tensor *a, struct tl_tensor *gradient);

TL_API struct tl_tensor *tl_mul(struct tl_context *ctx, struct tl_tensor *a, struct tl_tensor *b);
TL_API struct tl_tensor *tl_mul_in_place(struct tl_context *ctx, struct tl_tensor *a, struct tl_tensor *b);
TL_API struct tl_tensor *tl_mul_backward(struct tl_context *ctx, struct tl_tensor *a, struct tl_tensor *gradient);

TL_API struct tl_tensor *tl_div(struct tl_context *ctx, struct tl_tensor *a, struct tl_tensor *b);
TL_API struct tl_tensor *tl_div_in_place(struct tl_context *ctx, struct tl_tensor *a, struct tl_tensor *b);
TL_API struct tl_tensor *tl_div_backward(struct tl_context *ctx, struct tl_tensor *a, struct tl_tensor *gradient);

TL_API struct tl_tensor *tl_min(struct tl_context *ctx, struct tl_tensor *a, struct tl_tensor *b);
TL_API struct tl_tensor *tl_min_in_place(struct tl_context *ctx, struct tl_tensor *a, struct tl_tensor *b);
TL_API struct tl_tensor *tl_min_backward(struct tl_context *ctx, struct tl_tensor *a, struct tl_tensor *gradient);

TL_API struct tl_tensor *tl_max(struct tl_context *ctx, struct tl_tensor *a, struct tl_tensor *b);
TL_API struct tl_tensor *tl_max_in_place(struct tl_context *ctx, struct tl_tensor *a, struct tl_tensor *b);
TL_API struct tl_tensor *tl_max_backward(struct tl_context *ctx, struct tl_tensor *a, struct tl_tensor *gradient);

TL_API struct tl_tensor *tl_pow(struct tl_context *ctx, struct tl_tensor *a, struct tl_tensor *b);
TL_API struct tl_tensor *tl_pow_in_place(struct tl_context *ctx, struct tl_tensor *a, struct tl_tensor *b);
TL_API struct tl_tensor *tl_pow_backward(struct tl_context *ctx, struct tl_tensor *a, struct tl_tensor *gradient);

TL_API struct tl_tensor *tl_scale(struct tl_context *ctx, struct tl_tensor *a, float factor, float bias);
TL_API struct tl_tensor *tl_scale_in_place(struct tl_context *ctx, struct tl_tensor *a, float factor, float bias);
TL_API struct tl_tensor *tl_scale_backward(struct tl_context *ctx, struct tl_tensor *a, struct tl_tensor *gradient);

TL_API struct tl_tensor *tl_clamp(struct tl_context *ctx, struct tl_tensor *a, float low, float high);
TL_API struct tl_tensor *tl_clamp_in_place(struct tl_context *ctx, struct tl_tensor *a, float low, float high);
TL_API struct tl_tensor *tl_clamp_backward(struct tl_context *ctx, struct tl_tensor *a, struct tl_tensor *gradient);

TL_API struct tl_tensor *tl_layer_norm(struct tl_context *ctx, struct tl_tensor *a, float epsilon);
TL_API struct tl_tensor *tl_layer_norm_in_place(struct tl_context *ctx, struct tl_tensor *a, float epsilon);
TL_API struct tl_tensor *tl_layer_norm_backward(struct tl_context *ctx, struct tl_tensor *a, struct tl_tensor *gradient);

TL_API struct tl_tensor *tl_rms_norm(struct tl_context *ctx, struct tl_tensor *a, float epsilon);
TL_API struct tl_tensor *tl_rms_norm_in_place(struct tl_context *ctx, struct tl_tensor *a, float epsilon);
TL_API struct tl_tensor *tl_rms_norm_backward(struct tl_context *ctx, struct tl_tensor *a, struct tl_tensor *gradient);

TL_API struct tl_tensor *tl_l2_norm(struct tl_context *ctx, struct tl_tensor *a, float epsilon);
TL_API struct tl_tensor *tl_l2_norm_in_place(struct tl_context *ctx, struct tl_tensor *a, float epsilon);
TL_API struct tl_tensor *tl_l2_norm_backward(struct tl_context *ctx, struct tl_tensor *a, struct tl_tensor *gradient);

TL_API struct tl_tensor *tl_group_norm(struct tl_context *ctx, struct tl_tensor *a, int groups, float epsilon);
TL_API struct tl_tensor *tl_group_norm_in_place(struct tl_context *ctx, struct tl_tensor *a, int groups, float epsilon);
TL_API struct tl_tensor *tl_group_norm_backward(struct tl_context *ctx, struct tl_tensor *a, struct tl_tensor *gradient);

TL_API struct tl_tensor *tl_softmax(struct tl_context *ctx, struct tl_tensor *a, struct tl_tensor *mask, float scale);
TL_API struct tl_tensor *tl_softmax_in_place(struct tl_context *ctx, struct tl_tensor *a, struct tl_tensor *mask, float scale);
TL_API struct tl_tensor *tl_softmax_backward(struct tl_context *ctx, struct tl_tensor *a, struct tl_tensor *gradient);

TL_API struct tl_tensor *tl_rope(struct tl_context *ctx, struct tl_tensor *a, struct tl_tensor *positions, int dims, int mode, float base);
TL_API struct tl_tensor *tl_rope_in_place(struct tl_context *ctx, struct tl_tensor *a, struct tl_tensor *positions, int dims, int mode, float base);
TL_API struct tl_tensor *tl_rope_backward(struct tl_context *ctx, struct tl_tensor *a, struct tl_tensor *gradient);

TL_API struct tl_tensor *tl_copy(struct tl_context *ctx, struct tl_tensor *a, struct tl_tensor *to);
TL_API struct tl_tensor *tl_copy_in_place(struct tl_context *ctx, struct tl_tensor *a, struct tl_tensor *to);
TL_API struct tl_tensor *tl_copy_backward(struct tl_context *ctx, struct tl_tensor *a, struct tl_tensor *gradient);

TL_API struct tl_tensor *tl_cast(struct tl_context *ctx, struct tl_tensor *a, enum tl_type type);
TL_API struct tl_tensor *tl_cast_in_place(struct tl_context *ctx, struct tl_tensor *a, enum tl_type type);
TL_API struct tl_tensor *tl_cast_backward(struct tl_context *ctx, struct tl_tensor *a, struct tl_tensor *gradient);

TL_API struct tl_tensor *tl_get_rows(struct tl_context *ctx, struct tl_tensor *a, struct tl_tensor *rows);
TL_API struct tl_tensor *tl_get_rows_in_place(struct tl_context *ctx, struct tl_tensor *a, struct tl_tensor *rows);
TL_API struct tl_tensor *tl_get_rows_backward(struct tl_context *ctx, struct tl_tensor *a, struct tl_tensor *gradient);

TL_API struct tl_tensor *tl_set_rows(struct tl_context *ctx, struct tl_tensor *a, struct tl_tensor *rows, struct tl_tensor *values);
TL_API struct tl_tensor *tl_set_rows_in_place(struct tl_context *ctx, struct tl_tensor *a, struct tl_tensor *rows, struct tl_tensor *values);
TL_API struct tl_tensor *tl_set_rows_backward(struct tl_context *ctx, struct tl_tensor *a, struct tl_tensor *gradient);

TL_API struct tl_tensor *tl_sum_rows(struct tl_context *ctx, struct tl_tensor *a);
TL_API struct tl_tensor *tl_sum_rows_in_place(struct tl_context *ctx, struct tl_tensor *a);
TL_API struct tl_tensor *tl_sum_rows_backward(struct tl_context *ctx, struct tl_tensor *a, struct tl_tensor *gradient);

TL_API struct tl_tensor *tl_mean_rows(struct tl_context *ctx, struct tl_tensor *a);
TL_API struct tl_tensor *tl_mean_rows_in_place(struct tl_context *ctx, struct tl_tensor *a);
TL_API struct tl_tensor *tl_mean_rows_backward(struct tl_context *ctx, struct tl_tensor *a, struct tl_tensor *gradient);

TL_API struct tl_tensor *tl_max_rows(struct tl_context *ctx, struct tl_tensor *a);
TL_API struct tl_tensor *tl_max_rows_in_place(struct tl_context *ctx, struct tl_tensor *a);
TL_API struct tl_tensor *tl_max_rows_backward(struct tl_context *ctx, struct tl_tensor *a, struct tl_tensor *gradient);

TL_API struct tl_tensor *tl_argmax(struct tl_context *ctx, struct tl_tensor *a);
TL_API struct tl_tensor *tl_argmax_in_place(struct tl_context *ctx, struct tl_tensor *a);
TL_API struct tl_tensor *tl_argmax_backward(struct tl_context *ctx, struct tl_tensor *a, struct tl_tensor *gradient);

TL_API struct tl_tensor *tl_argsort(struct tl_context *ctx, struct tl_tensor *a, enum tl_order order);
TL_API struct tl_tensor *tl_argsort_in_place(struct tl_context *ctx, struct tl_tensor *a, enum tl_order order);
TL_API struct tl_tensor *tl_argsort_backward(struct tl_context *ctx, struct tl_tensor *a, struct tl_tensor *gradient);

TL_API struct tl_tensor *tl_top_k(struct tl_context *ctx, struct tl_tensor *a, int k);
TL_API struct tl_tensor *tl_top_k_in_place(struct tl_context *ctx, struct tl_tensor *a, int k);
TL_API struct tl_tensor *tl_top_k_backward(struct tl_context *ctx, struct tl_tensor *a, struct tl_tensor *gradient);

TL_API struct tl_tensor *tl_concat(struct tl_context *ctx, struct tl_tensor *a, struct tl_tensor *b, int dim);
TL_API struct tl_tensor *tl_concat_in_place(struct tl_context *ctx, struct tl_tensor *a, struct tl_tensor *b, int dim);
TL_API struct tl_tensor *tl_concat_backward(struct tl_context *ctx, struct tl_tensor *a, struct tl_tensor *gradient);

TL_API struct tl_tensor *tl_pad(struct tl_context *ctx, struct tl_tensor *a, int p0, int p1, int p2, int p3);
TL_API struct tl_tensor *tl_pad_in_place(struct tl_context *ctx, struct tl_tensor *a, int p0, int p1, int p2, int p3);
TL_API struct tl_tensor *tl_pad_backward(struct tl_context *ctx, struct tl_tensor *a, struct tl_tensor *gradient);

TL_API struct tl_tensor *tl_pool_1d(struct tl_context *ctx, struct tl_tensor *a, enum tl_pooling kind, int size, int stride);
TL_API struct tl_tensor *tl_pool_1d_in_place(struct tl_context *ctx, struct tl_tensor *a, enum tl_pooling kind, int size, int stride);
TL_API struct tl_tensor *tl_pool_1d_backward(struct tl_context *ctx, struct tl_tensor *a, struct tl_tensor *gradient);

TL_API struct tl_tensor *tl_pool_2d(struct tl_context *ctx, struct tl_tensor *a, enum tl_pooling kind, int size, int stride);
TL_API struct tl_tensor *tl_pool_2d_in_place(struct tl_context *ctx, struct tl_tensor *a, enum tl_pooling kind, int size, int stride);
TL_API struct tl_tensor *tl_pool_2d_backward(struct tl_context *ctx, struct tl_tensor *a, struct tl_tensor *gradient);

TL_API struct tl_tensor *tl_im2col(struct tl_context *ctx, struct tl_tensor *a, struct tl_tensor *kernel, int stride, int padding, int dilation);
TL_API struct tl_tensor *tl_im2col_in_place(struct tl_context *ctx, struct tl_tensor *a, struct tl_tensor *kernel, int stride, int padding, int dilation);
TL_API struct tl_tensor *tl_im2col_backward(struct tl_context *ctx, struct tl_tensor *a, struct tl_tensor *gradient);

TL_API struct tl_tensor *tl_conv_1d(struct tl_context *ctx, struct tl_tensor *a, struct tl_tensor *kernel, int stride, int padding);
TL_API struct tl_tensor *tl_conv_1d_in_place(struct tl_context *ctx, struct tl_tensor *a, struct tl_tensor *kernel, int stride, int padding);
TL_API struct tl_tensor *tl_conv_1d_backward(struct tl_context *ctx, struct tl_tensor *a, struct tl_tensor *gradient);

TL_API struct tl_tensor *tl_conv_2d(struct tl_context *ctx, struct tl_tensor *a, struct tl_tensor *kernel, int stride, int padding);
TL_API struct tl_tensor *tl_conv_2d_in_place(struct tl_context *ctx, struct tl_tensor *a, struct tl_tensor *kernel, int stride, int padding);
TL_API struct tl_tensor *tl_conv_2d_backward(struct tl_context *ctx, struct tl_tensor *a, struct tl_tensor *gradient);

TL_API struct tl_tensor *tl_upscale(struct tl_context *ctx, struct tl_tensor *a, int factor, bool bilinear);
TL_API struct tl_tensor *tl_upscale_in_place(struct tl_context *ctx, struct tl_tensor *a, int factor, bool bilinear);
TL_API struct tl_tensor *tl_upscale_backward(struct tl_context *ctx, struct tl_tensor *a, struct tl_tensor *gradient);

TL_API struct tl_tensor *tl_dequantize(struct tl_context *ctx, struct tl_tensor *a, enum tl_type type);
TL_API struct tl_tensor *tl_dequantize_in_place(struct tl_context *ctx, struct tl_tensor *a, enum tl_type type);
TL_API struct tl_tensor *tl_dequantize_backward(struct tl_context *ctx, struct tl_tensor *a, struct tl_tensor *gradient);

TL_API struct tl_tensor *tl_quantize(struct tl_context *ctx, struct tl_tensor *a, enum tl_type type);
TL_API struct tl_tensor *tl_quantize_in_place(struct tl_context *ctx, struct tl_tensor *a, enum tl_type type);
TL_API struct tl_tensor *tl_quantize_backward(struct tl_context *ctx, struct tl_tensor *a, struct tl_tensor *gradient);

TL_API struct tl_tensor *tl_matvec(struct tl_context *ctx, struct tl_tensor *a, struct tl_tensor *b);
TL_API struct tl_tensor *tl_matvec_in_place(struct tl_context *ctx, struct tl_tensor *a, struct tl_tensor *b);
TL_API struct tl_tensor *tl_matvec_backward(struct tl_context *ctx, struct tl_tensor *a, struct tl_tensor *gradient);

TL_API struct tl_tensor *tl_matmul(struct tl_context *ctx, struct tl_tensor *a, struct tl_tensor *b);
TL_API struct tl_tensor *tl_matmul_in_place(struct tl_context *ctx, struct tl_tensor *a, struct tl_tensor *b);
TL_API struct tl_tensor *tl_matmul_backward(struct tl_context *ctx, struct tl_tensor *a, struct tl_tensor *gradient);

TL_API struct tl_tensor *tl_outer_product(struct tl_context *ctx, struct tl_tensor *a, struct tl_tensor *b);
TL_API struct tl_tensor *tl_outer_product_in_place(struct tl_context *ctx, struct tl_tensor *a, struct tl_tensor *b);
TL_API struct tl_tensor *tl_outer_product_backward(struct tl_context *ctx, struct tl_tensor *a, struct tl_tensor *gradient);

TL_API struct tl_tensor *tl_repeat(struct tl_context *ctx, struct tl_tensor *a, struct tl_tensor *like);
TL_API struct tl_tensor *tl_repeat_in_place(struct tl_context *ctx, struct tl_tensor *a, struct tl_tensor *like);
TL_API struct tl_tensor *tl_repeat_backward(struct tl_context *ctx, struct tl_tensor *a, struct tl_tensor *gradient);

TL_API struct tl_tensor *tl_roll(struct tl_context *ctx, struct tl_tensor *a, int shift, int dim);
TL_API struct tl_tensor *tl_roll_in_place(struct tl_context *ctx, struct tl_tensor *a, int shift, int dim);
TL_API struct tl_tensor *tl_roll_backward(struct tl_context *ctx, struct tl_tensor *a, struct tl_tensor *gradient);

TL_API struct tl_tensor *tl_cumsum(struct tl_context *ctx, struct tl_tensor *a);
TL_API struct tl_tensor *tl_cumsum_in_place(struct tl_context *ctx, struct tl_tensor *a);
TL_API struct tl_tensor *tl_cumsum_backward(struct tl_context *ctx, struct tl_tensor *a, struct tl_tensor *gradient);

TL_API struct tl_tensor *tl_diagonal_mask(struct tl_context *ctx, struct tl_tensor *a, int past);
TL_API struct tl_tensor *tl_diagonal_mask_in_place(struct tl_context *ctx, struct tl_tensor *a, int past);
TL_API struct tl_tensor *tl_diagonal_mask_backward(struct tl_context *ctx, struct tl_tensor *a, struct tl_tensor *gradient);

TL_API struct tl_tensor *tl_attention(struct tl_context *ctx, struct tl_tensor *a, struct tl_tensor *keys, struct tl_tensor *values, float scale);
TL_API struct tl_tensor *tl_attention_in_place(struct tl_context *ctx, struct tl_tensor *a, struct tl_tensor *keys, struct tl_tensor *values, float scale);
TL_API struct tl_tensor *tl_attention_backward(struct tl_context *ctx, struct tl_tensor *a, struct tl_tensor *gradient);

TL_API struct tl_tensor *tl_cross_entropy(struct tl_context *ctx, struct tl_tensor *a, struct tl_tensor *labels);
TL_API struct tl_tensor *tl_cross_entropy_in_place(struct tl_context *ctx, struct tl_tensor *a, struct tl_tensor *labels);
TL_API struct tl_tensor *tl_cross_entropy_backward(struct tl_context *ctx, struct tl_tensor *a, struct tl_tensor *gradient);

#ifdef __cplusplus
}
#endif
