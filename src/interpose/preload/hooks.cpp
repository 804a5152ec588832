// The functions of cuFFT that we stand in for. Its enums are ints here, since one build serves every version of it.
#include <ctime>

#include "interpose/preload/linking.hpp"

namespace cufft_bench::interpose {
namespace {

constexpr int success = 0;
constexpr int setup_failed = 7;
constexpr int r2c = 0x2a, c2r = 0x2c, c2c = 0x29, d2z = 0x6a, z2d = 0x6c, z2z = 0x69;
using Wide = long long;

// What cuFFT or the module calls on the program's behalf is no call of the program's.
constinit thread_local int depth = 0;

std::int64_t nanoseconds_now() {
  timespec now{};
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1'000'000'000 + now.tv_nsec;
}

// One call of a hook, with its arguments bound to the real function.
template <class Forward>
class Call {
 public:
  Call(const void* library, Forward forward) : library_(library), forward_(forward) {}
  Call(const Call&) = delete;
  Call& operator=(const Call&) = delete;
  ~Call() { --depth; }

  int create(const int* handle) const {
    const int status = forward_();
    if (hears(status)) listener_->forget({library_, *handle});
    return status;
  }

  int create_and_plan(const int* handle, const PlanCall& call) const {
    const std::int64_t start = nanoseconds_now();
    const int status = create(handle);
    if (hears(status)) report(*handle, call, start);
    return status;
  }

  int plan(int handle, PlanCall call, const std::size_t* work_bytes) const {
    const std::int64_t start = nanoseconds_now();
    const int status = forward_();
    if (!hears(status)) return status;
    if (work_bytes != nullptr) call.work_bytes = *work_bytes;
    report(handle, call, start);
    return status;
  }

  [[nodiscard]] int set(int handle, Setting setting, const void* pointer) const {
    return set(handle, setting, reinterpret_cast<std::uintptr_t>(pointer));
  }

  [[nodiscard]] int set(int handle, Setting setting, std::uintptr_t value) const {
    const int status = forward_();
    if (hears(status)) listener_->changed({library_, handle}, setting, value);
    return status;
  }

  int execute(int handle, int type, void* input, void* output, int direction) const {
    if (listener_ == nullptr) return forward_();
    const auto real = [](const void* closure) { return (*static_cast<const Forward*>(closure))(); };
    return listener_->execute({library_, handle}, {type, input, output, direction, real, &forward_});
  }

  [[nodiscard]] int destroy(int handle) const {
    // First, since another thread may get the same handle at once.
    if (listener_ != nullptr) listener_->forget({library_, handle});
    const int status = forward_();
    if (hears(status)) listener_->catch_up();
    return status;
  }

 private:
  [[nodiscard]] bool hears(int status) const { return status == success && listener_ != nullptr; }

  void report(int handle, PlanCall call, std::int64_t start) const {
    call.nanoseconds = nanoseconds_now() - start;
    listener_->planned({library_, handle}, call);
    listener_->catch_up();
  }

  const void* library_;
  Forward forward_;
  Listener* listener_ = depth++ == 0 ? listener() : nullptr;
};

template <class... Arguments>
auto call_of(const char* name, const void* caller, Arguments... arguments) {
  const RealFunction real = real_function(name, caller);
  return Call(real.library, [=] {
    return real.address != nullptr ? reinterpret_cast<int (*)(Arguments...)>(real.address)(arguments...) : setup_failed;
  });
}

// cuFFT has not judged the arguments yet.
template <class Integer>
std::array<std::int64_t, 3> copied(int rank, const Integer* values) {
  std::array<std::int64_t, 3> copy{};
  for (int axis = 0; values != nullptr && rank <= 3 && axis < rank; ++axis) copy[axis] = values[axis];
  return copy;
}

template <class Integer>
PlanCall many(int rank, const Integer* n, const Integer* inembed, Wide istride, Wide idist, const Integer* onembed,
              Wide ostride, Wide odist, int type, Wide batch) {
  return {.rank = rank,
          .lengths = copied(rank, n),
          .input = {inembed != nullptr, copied(rank, inembed), istride, idist},
          .output = {onembed != nullptr, copied(rank, onembed), ostride, odist},
          .batch = batch,
          .type = type};
}

}  // namespace

#define CALL(...) call_of(__func__, __builtin_return_address(0), __VA_ARGS__)

extern "C" {

int cufftCreate(int* plan) { return CALL(plan).create(plan); }

int cufftDestroy(int plan) { return CALL(plan).destroy(plan); }

int cufftPlan1d(int* plan, int nx, int type, int batch) {
  return CALL(plan, nx, type, batch).create_and_plan(plan, {.lengths = {nx}, .batch = batch, .type = type});
}

int cufftPlan2d(int* plan, int nx, int ny, int type) {
  return CALL(plan, nx, ny, type).create_and_plan(plan, {.rank = 2, .lengths = {nx, ny}, .type = type});
}

int cufftPlan3d(int* plan, int nx, int ny, int nz, int type) {
  return CALL(plan, nx, ny, nz, type).create_and_plan(plan, {.rank = 3, .lengths = {nx, ny, nz}, .type = type});
}

int cufftPlanMany(int* plan, int rank, int* n, int* inembed, int istride, int idist, int* onembed, int ostride,
                  int odist, int type, int batch) {
  return CALL(plan, rank, n, inembed, istride, idist, onembed, ostride, odist, type, batch)
      .create_and_plan(plan, many(rank, n, inembed, istride, idist, onembed, ostride, odist, type, batch));
}

int cufftMakePlan1d(int plan, int nx, int type, int batch, std::size_t* work) {
  return CALL(plan, nx, type, batch, work).plan(plan, {.lengths = {nx}, .batch = batch, .type = type}, work);
}

int cufftMakePlan2d(int plan, int nx, int ny, int type, std::size_t* work) {
  return CALL(plan, nx, ny, type, work).plan(plan, {.rank = 2, .lengths = {nx, ny}, .type = type}, work);
}

int cufftMakePlan3d(int plan, int nx, int ny, int nz, int type, std::size_t* work) {
  return CALL(plan, nx, ny, nz, type, work).plan(plan, {.rank = 3, .lengths = {nx, ny, nz}, .type = type}, work);
}

int cufftMakePlanMany(int plan, int rank, int* n, int* inembed, int istride, int idist, int* onembed, int ostride,
                      int odist, int type, int batch, std::size_t* work) {
  return CALL(plan, rank, n, inembed, istride, idist, onembed, ostride, odist, type, batch, work)
      .plan(plan, many(rank, n, inembed, istride, idist, onembed, ostride, odist, type, batch), work);
}

int cufftMakePlanMany64(int plan, int rank, Wide* n, Wide* inembed, Wide istride, Wide idist, Wide* onembed,
                        Wide ostride, Wide odist, int type, Wide batch, std::size_t* work) {
  return CALL(plan, rank, n, inembed, istride, idist, onembed, ostride, odist, type, batch, work)
      .plan(plan, many(rank, n, inembed, istride, idist, onembed, ostride, odist, type, batch), work);
}

int cufftXtMakePlanMany(int plan, int rank, Wide* n, Wide* inembed, Wide istride, Wide idist, int itype, Wide* onembed,
                        Wide ostride, Wide odist, int otype, Wide batch, std::size_t* work, int execution_type) {
  PlanCall call = many(rank, n, inembed, istride, idist, onembed, ostride, odist, any_type, batch);
  call.data_types = {itype, otype, execution_type};
  return CALL(plan, rank, n, inembed, istride, idist, itype, onembed, ostride, odist, otype, batch, work,
              execution_type)
      .plan(plan, call, work);
}

int cufftSetStream(int plan, void* stream) { return CALL(plan, stream).set(plan, Setting::stream, stream); }

int cufftSetWorkArea(int plan, void* area) { return CALL(plan, area).set(plan, Setting::work_area, area); }

int cufftSetAutoAllocation(int plan, int on) { return CALL(plan, on).set(plan, Setting::auto_allocation, on); }

int cufftXtSetWorkAreaPolicy(int plan, int policy, std::size_t* work) {
  return CALL(plan, policy, work).set(plan, Setting::work_area_policy, policy);
}

int cufftXtSetGPUs(int plan, int count, int* gpus) {
  return CALL(plan, count, gpus).set(plan, Setting::several_gpus, count);
}

int cufftXtSetCallback(int plan, void** routine, int type, void** info) {
  return CALL(plan, routine, type, info).set(plan, Setting::callback, type);
}

int cufftXtClearCallback(int plan, int type) { return CALL(plan, type).set(plan, Setting::no_callback, type); }

int cufftXtSetJITCallback(int plan, const char* symbol, const void* code, std::size_t bytes, int type, void** info) {
  return CALL(plan, symbol, code, bytes, type, info).set(plan, Setting::callback, type);
}

// What the header of cuFFT 11 makes of that name.
// NOLINTNEXTLINE(bugprone-reserved-identifier)
int __cufftXtSetJITCallback_12_7(int plan, const char* symbol, const void* code, std::size_t bytes, int type,
                                 void** info) {
  return CALL(plan, symbol, code, bytes, type, info).set(plan, Setting::callback, type);
}

#define EXEC_WITH_DIRECTION(name, type)                                            \
  int name(int plan, void* in, void* out, int direction) {                         \
    return CALL(plan, in, out, direction).execute(plan, type, in, out, direction); \
  }
#define EXEC(name, type) \
  int name(int plan, void* in, void* out) { return CALL(plan, in, out).execute(plan, type, in, out, 0); }

EXEC_WITH_DIRECTION(cufftXtExec, any_type)
EXEC_WITH_DIRECTION(cufftExecC2C, c2c)
EXEC_WITH_DIRECTION(cufftExecZ2Z, z2z)
EXEC(cufftExecR2C, r2c)
EXEC(cufftExecC2R, c2r)
EXEC(cufftExecD2Z, d2z)
EXEC(cufftExecZ2D, z2d)
// These take descriptors, and only plans for several GPUs, whose calls are counted and no more.
EXEC_WITH_DIRECTION(cufftXtExecDescriptor, descriptors)
EXEC_WITH_DIRECTION(cufftXtExecDescriptorC2C, descriptors)
EXEC_WITH_DIRECTION(cufftXtExecDescriptorZ2Z, descriptors)
EXEC(cufftXtExecDescriptorR2C, descriptors)
EXEC(cufftXtExecDescriptorC2R, descriptors)
EXEC(cufftXtExecDescriptorD2Z, descriptors)
EXEC(cufftXtExecDescriptorZ2D, descriptors)

}  // extern "C"

}  // namespace cufft_bench::interpose
