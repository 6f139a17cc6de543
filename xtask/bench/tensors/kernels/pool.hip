// A pool of device memory. This source has no device code.
#include "backend.h"

#include <map>
#include <mutex>

namespace {

class BestFitPool : public Pool {
  public:
    explicit BestFitPool(int device) : device(device) {}

    ~BestFitPool() override {
        for (const auto &[pointer, size] : sizes) TL_CHECK(cudaFree(pointer));
    }

    void *allocate(size_t size) override {
        const std::lock_guard<std::mutex> guard(mutex);
        void *pointer = nullptr;
        if (const auto found = unused.lower_bound(size); found != unused.end()) {
            pointer = found->second;
            unused.erase(found);
            return pointer;
        }
        TL_CHECK(cudaSetDevice(device));
        TL_CHECK(cudaMalloc(&pointer, size));
        sizes[pointer] = size;
        return pointer;
    }

    void release(void *pointer) override {
        const std::lock_guard<std::mutex> guard(mutex);
        unused.emplace(sizes.at(pointer), pointer);
    }

  private:
    int device;
    std::mutex mutex;
    std::multimap<size_t, void *> unused;
    std::unordered_map<void *, size_t> sizes;
};

}  // namespace

std::unique_ptr<Pool> new_pool(int device) { return std::make_unique<BestFitPool>(device); }
