// The functions of cuFFT that we stand in for. Its enums are ints here, since one build serves every version of it.
#include <ctime>
#include <tuple>

#include "interpose/preload/linking.hpp"

namespace cufft_bench::interpose {
namespace {

constexpr int success = 0;
constexpr int setup_failed = 7;
constexpr int r2c = 0x2a, c2r = 0x2c, c2c = 0x29, d2z = 0x6a, z2d = 0x6c, z2z = 0x69;
using Wide = long long;

std::int64_t nanoseconds_now() {
  timespec now{};
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1'000'000'000 + now.tv_nsec;
}

// One call of a hook, with its arguments bound to the real function.
template <class... Arguments>
class Call {
 public:
  Call(const char* name, const void* caller, Arguments... arguments)
      : caller_(caller), real_(name, caller), arguments_(arguments...) {}

  int create(const int* handle) const {
    const int status = forward(arguments_);
    if (hears(status)) listener_->forget({real_.library(), *handle});
    return status;
  }

  int create_and_plan(const int* handle, const PlanCall& call) const {
    const std::int64_t start = nanoseconds_now();
    const int status = create(handle);
    if (hears(status)) report(*handle, call, start, nullptr);
    return status;
  }

  int plan(int handle, const PlanCall& call, const std::size_t* work_bytes) const {
    const std::int64_t start = nanoseconds_now();
    const int status = forward(arguments_);
    if (hears(status)) report(handle, call, start, work_bytes);
    return status;
  }

  [[nodiscard]] int set(int handle, Setting setting, const void* pointer) const {
    return set(handle, setting, reinterpret_cast<std::uintptr_t>(pointer));
  }

  [[nodiscard]] int set(int handle, Setting setting, std::uintptr_t value) const {
    const int status = forward(arguments_);
    if (hears(status)) listener_->changed({real_.library(), handle}, setting, value);
    return status;
  }

  int execute(int handle, int type, void* input, void* output, int direction) const {
    if (listener_ == nullptr) return forward(arguments_);
    const auto real = [](const void* closure, void* source, void* target) {
      const Call& self = *static_cast<const Call*>(closure);
      std::tuple arguments = self.arguments_;
      std::get<1>(arguments) = source;
      std::get<2>(arguments) = target;
      return self.forward(arguments);
    };
    const auto real_setter = [](const void* closure, Setting setting, void* value) {
      const Call& self = *static_cast<const Call*>(closure);
      const int plan = std::get<0>(self.arguments_);
      const char* const name = setting == Setting::stream ? "cufftSetStream" : "cufftSetWorkArea";
      return Call<int, void*>(name, self.caller_, plan, value).set(plan, setting, value);
    };
    return listener_->execute({real_.library(), handle}, {type, input, output, direction, real, real_setter, this});
  }

  [[nodiscard]] int destroy(int handle) const {
    // First, since another thread may get the same handle at once.
    if (listener_ != nullptr) listener_->forget({real_.library(), handle});
    const int status = forward(arguments_);
    if (hears(status)) listener_->catch_up();
    return status;
  }

 private:
  [[nodiscard]] bool hears(int status) const { return status == success && listener_ != nullptr; }

  [[nodiscard]] int forward(const std::tuple<Arguments...>& arguments) const {
    const auto function = reinterpret_cast<int (*)(Arguments...)>(real_.address());
    return function != nullptr ? std::apply(function, arguments) : setup_failed;
  }

  void report(int handle, const PlanCall& call, std::int64_t start, const std::size_t* work_bytes) const {
    listener_->planned({real_.library(), handle}, call,
                       {work_bytes != nullptr ? *work_bytes : 0, nanoseconds_now() - start});
    listener_->catch_up();
  }

  const void* caller_;
  RealFunction real_;
  std::tuple<Arguments...> arguments_;
  // What cuFFT or the module calls on the program's behalf is no call of the program's.
  Listener* listener_ = real_.is_nested() ? nullptr : listener();
};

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

// As FFTW's fftw_iodim64.
struct GuruAxis {
  Wide length;
  Wide input_stride;
  Wide output_stride;
};

PlanCall guru(int rank, const GuruAxis* axes, int batch_rank, const GuruAxis* batch) {
  PlanCall call{.rank = rank, .has_free_strides = batch_rank != 1 || batch == nullptr};
  if (rank < 1 || rank > 3 || axes == nullptr) return call;
  for (int axis = 0; axis < rank; ++axis) call.lengths[axis] = axes[axis].length;
  if (batch_rank != 1 || batch == nullptr) return call;
  const auto side = [&](Wide GuruAxis::* stride) {
    SideCall result{.embedded = true, .stride = axes[rank - 1].*stride, .distance = batch->*stride};
    for (int axis = 1; axis < rank; ++axis) {
      const Wide inner = axes[axis].*stride;
      const Wide outer = axes[axis - 1].*stride;
      const bool nested = inner > 0 && outer % inner == 0;
      result.embedding[axis] = nested ? outer / inner : 0;
      call.has_free_strides |= !nested;
    }
    return result;
  };
  call.batch = batch->length;
  call.input = side(&GuruAxis::input_stride);
  call.output = side(&GuruAxis::output_stride);
  return call;
}

}  // namespace

#define CALL(...) Call(__func__, __builtin_return_address(0), __VA_ARGS__)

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

// libcufftw plans through this, which no header declares. It always passes a `form` of 1, so we know no other.
int cufftXtMakePlanGuru64(int plan, int rank, const GuruAxis* axes, int batch_rank, const GuruAxis* batch, int itype,
                          int otype, int execution_type, std::size_t* work, int form) {
  PlanCall call = guru(rank, axes, batch_rank, batch);
  call.data_types = {itype, otype, execution_type};
  call.has_free_strides |= form != 1;
  return CALL(plan, rank, axes, batch_rank, batch, itype, otype, execution_type, work, form).plan(plan, call, work);
}

int cufftSetPlanPropertyInt64(int plan, int property, Wide value) {
  return CALL(plan, property, value).set(plan, Setting::property, static_cast<std::uintptr_t>(value) * 256 + property);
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

// cuFFTMp exports all of cuFFT's names too. Any of these three makes a plan one of its own.
int cufftMpAttachComm(int plan, int type, void* communicator) {
  return CALL(plan, type, communicator).set(plan, Setting::distributed, type);
}

int cufftXtSetDistribution(int plan, int rank, const Wide* lower_input, const Wide* upper_input,
                           const Wide* lower_output, const Wide* upper_output, const Wide* input_strides,
                           const Wide* output_strides) {
  return CALL(plan, rank, lower_input, upper_input, lower_output, upper_output, input_strides, output_strides)
      .set(plan, Setting::distributed, rank);
}

int cufftXtSetSubformatDefault(int plan, int forward, int inverse) {
  return CALL(plan, forward, inverse).set(plan, Setting::distributed, forward);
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
