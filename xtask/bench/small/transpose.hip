// Batched matrix transposition through shared memory, so that both reads and writes are contiguous.

#ifndef TILE
#define TILE 32
#endif
#define TILE_ROWS 8

#include <hip/hip_runtime.h>
#include <stdint.h>

template <typename Word>
__global__ void __launch_bounds__(TILE *TILE_ROWS) transpose(Word *out, const Word *in, int rows, int columns) {
    // The extra column keeps the reads below off a single bank.
    __shared__ Word tile[TILE][TILE + 1];
    const int64_t matrix = int64_t(blockIdx.z) * rows * columns;
    const int top = blockIdx.y * TILE;
    const int left = blockIdx.x * TILE;

    for (int y = threadIdx.y; y < TILE; y += TILE_ROWS) {
        const int row = top + y, column = left + threadIdx.x;
        if (row < rows && column < columns) tile[y][threadIdx.x] = in[matrix + int64_t(row) * columns + column];
    }
    __syncthreads();
    for (int y = threadIdx.y; y < TILE; y += TILE_ROWS) {
        const int row = top + threadIdx.x, column = left + y;
        if (row < rows && column < columns) out[matrix + int64_t(column) * rows + row] = tile[threadIdx.x][y];
    }
}

template <typename Word>
static hipError_t launch(void *out, const void *in, int batch, int rows, int columns, hipStream_t stream) {
    const dim3 grid((columns + TILE - 1) / TILE, (rows + TILE - 1) / TILE, batch);
    hipLaunchKernelGGL(transpose<Word>, grid, dim3(TILE, TILE_ROWS), 0, stream, static_cast<Word *>(out),
                       static_cast<const Word *>(in), rows, columns);
    return hipGetLastError();
}

extern "C" hipError_t launch_transpose(void *out, const void *in, int element_bytes, int batch, int rows, int columns,
                                       hipStream_t stream) {
    switch (element_bytes) {
    case 1:
        return launch<uint8_t>(out, in, batch, rows, columns, stream);
    case 2:
        return launch<uint16_t>(out, in, batch, rows, columns, stream);
    case 4:
        return launch<uint32_t>(out, in, batch, rows, columns, stream);
    default:
        return hipErrorInvalidValue;
    }
}
