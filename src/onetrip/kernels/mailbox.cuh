// Sending points into the shared memory of other blocks of a cluster. It needs sm_90.
#pragma once

#include "fftmath/complex.hpp"

#if __CUDA_ARCH__ >= 900
namespace onetrip {

// One block's side of an all-to-all exchange. It lives in shared memory and serves once. Its transaction barrier
// counts the bytes that arrive, which spares a second barrier across the cluster and the fence that goes with it.
class Mailbox {
 public:
  // One thread calls this, before its announce_ready().
  __device__ void open() {
    asm volatile("mbarrier.init.shared::cta.b64 [%0], 1; fence.mbarrier_init.release.cluster;" ::"r"(address(&barrier_))
                 : "memory");
  }

  // The same thread calls this once all are ready. Bytes that arrive before it are counted too.
  __device__ void expect(int bytes) {
    asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(address(&barrier_)), "r"(bytes)
                 : "memory");
  }

  // Says that this thread has no more use for its block's shared memory.
  __device__ static void announce_ready() {
    // Without a release across the cluster, another block's points could overtake this thread's last reads.
#if __CUDACC_VER_MAJOR__ * 100 + __CUDACC_VER_MINOR__ >= 1208
    asm volatile("fence.release.sync_restrict::shared::cta.cluster; barrier.cluster.arrive.relaxed;" ::: "memory");
#else
    asm volatile("barrier.cluster.arrive.release;" ::: "memory");
#endif
  }

  __device__ static void wait_until_all_ready() { asm volatile("barrier.cluster.wait;" ::: "memory"); }

  // Stores `point` at `slot + offset`, an address in this block, of the block of rank `block`.
  template <class Stored>
  __device__ void send(unsigned block, const Stored* slot, int offset, Stored point) {
    const unsigned to = in_block(address(slot), block) + offset * sizeof point;
    const unsigned barrier = in_block(address(&barrier_), block);
    if constexpr (sizeof point == sizeof(unsigned)) {
      asm volatile("st.async.weak.shared::cluster.mbarrier::complete_tx::bytes.b32 [%0], %1, [%2];" ::"r"(to),
                   "r"(point), "r"(barrier)
                   : "memory");
    } else if constexpr (sizeof point == sizeof(Complex<float>)) {
      asm volatile("st.async.weak.shared::cluster.mbarrier::complete_tx::bytes.v2.f32 [%0], {%1, %2}, [%3];" ::"r"(to),
                   "f"(point.re), "f"(point.im), "r"(barrier)
                   : "memory");
    } else {
      asm volatile("st.async.weak.shared::cluster.mbarrier::complete_tx::bytes.v2.f64 [%0], {%1, %2}, [%3];" ::"r"(to),
                   "d"(point.re), "d"(point.im), "r"(barrier)
                   : "memory");
    }
  }

  __device__ void wait_for_delivery() {
    asm volatile(
        "{ .reg .pred done;"
        "retry: mbarrier.try_wait.parity.acquire.cluster.shared::cta.b64 done, [%0], 0;"
        "@!done bra retry; }" ::"r"(address(&barrier_))
        : "memory");
  }

 private:
  __device__ static unsigned address(const void* shared) { return __cvta_generic_to_shared(shared); }

  __device__ static unsigned in_block(unsigned address, unsigned block) {
    unsigned mapped;
    asm("mapa.shared::cluster.u32 %0, %1, %2;" : "=r"(mapped) : "r"(address), "r"(block));
    return mapped;
  }

  std::int64_t barrier_;
};

}  // namespace onetrip
#endif
