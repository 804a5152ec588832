#include "onetrip/api/operations.hpp"

#include "onetrip/api/validate.hpp"

namespace onetrip {
namespace {

Form form_of(const onetrip_form& given, const Transform& transform) {
  Form form{given.start};
  std::copy_n(given.steps, transform.rank(), form.steps.begin());
  std::copy_n(given.batch_steps, transform.batches.size(), form.steps.begin() + first_batch);
  return form;
}

Access access_of(const onetrip_fusion& fusion, int number, const Transform& transform) {
  const onetrip_array& array = fusion.arrays[number];
  const int element = number_in(array.element);
  require(element >= 0 && element <= ONETRIP_OFFSET, "array ", number, " has the unknown element ", element);
  require(array.is_complex == 0 || element <= ONETRIP_BFLOAT16, "array ", number,
          " is complex, and holds whole numbers");
  require(array.index_count >= 0 && array.index_count <= ONETRIP_MAX_INDICES, "array ", number, " has ",
          array.index_count, " indices, and takes from 0 to ", ONETRIP_MAX_INDICES);
  Access access{number, array.element, array.is_complex == 0, form_of(array.offset, transform)};
  for (const onetrip_index& index : std::span(array.indices).first(array.index_count)) {
    const int boundary = number_in(index.boundary);
    require(boundary >= 0 && boundary <= ONETRIP_SYMMETRIC, "array ", number, " has the unknown boundary ", boundary);
    const Word period = index.period == 0 ? index.length : index.period;
    require(index.length >= 1 && period >= index.length, "an index of array ", number, " has the length ", index.length,
            ", and needs from 1 to its period");
    access.indices.push_back({form_of(index.position, transform), index.boundary, index.length, index.stride, period});
  }
  return access;
}

// How many of its first operands must be real.
int real_operands_of(int code) {
  return (code >= ONETRIP_LOG1P && code < ONETRIP_ADD) || code == ONETRIP_SELECT ? 1 : code >= ONETRIP_LESS ? 2 : 0;
}

bool has_real_value(const Node& node, const Expression& expression) {
  const int code = node.code;
  if (code == ONETRIP_LOAD) return node.access.real;
  if (code == ONETRIP_ROTATION || code == ONETRIP_COMPLEX) return false;
  if ((code >= ONETRIP_REAL_PART && code < ONETRIP_ADD) || code == ONETRIP_EQUAL) return true;
  return std::all_of(node.operands.begin(), node.operands.begin() + operand_count(code),
                     [&](int operand) { return expression[operand].real; });
}

class Reader {
 public:
  Reader(Job& job, const onetrip_fusion& fusion) : job_(job), fusion_(fusion) {}

  void read() {
    const std::span operations(fusion_.operations, fusion_.operation_count);
    const auto transforms =
        std::ranges::count(operations, ONETRIP_TRANSFORM, [](const auto& own) { return number_in(own.code); });
    Transform& transform = job_.transform;
    require(transforms <= 2, "a fusion has at most two transforms, and this one has ", transforms);
    require(transforms < 2 || transform.course == Course::forward,
            "a fusion with a way back takes the kind C2C or R2C");
    require(transforms > 0 || !(transform.real() || transform.has_walls()),
            "a fusion with no transform takes the kind C2C, and no bases");
    if (transforms != 1) transform.course = transforms == 0 ? Course::pointwise : Course::convolution;
    part_ = transforms == 0 ? part::after : part::before;
    for (const onetrip_operation& operation : operations) {
      const Node& node = job_.expressions[part_].emplace_back(node_of(operation));
      if (node.code == ONETRIP_TRANSFORM) start_next_part(node);
      ++place_;
    }
    require(std::ranges::any_of(job_.expressions[part::after], &Node::stores), "the fusion stores nothing at its end");
  }

 private:
  void start_next_part(const Node& last) {
    const Transform& transform = job_.transform;
    require(last.real || !(part_ == part::before ? transform.real_input() : transform.reals), "operation ", place_,
            " gives a complex value to a transform of real points");
    part_ = part_ == part::before && transform.convolves() ? part::between : part::after;
    job_.expressions[part_].push_back({given, part_ == part::after ? transform.real_output() : transform.reals});
    first_ = place_;
  }

  Node node_of(const onetrip_operation& operation) {
    const Expression& expression = job_.expressions[part_];
    Node node{.code = number_in(operation.code), .constant = operation.constant, .scalar = operation.number};
    require(node.code >= 0 && node.code <= ONETRIP_SELECT, "operation ", place_, " has the unknown code ", node.code);
    for (int i = 0; i < operand_count(node.code); ++i) {
      const int operand = operation.operands[i];
      require(operand >= first_ && operand < place_, "operation ", place_, " uses operation ", operand,
              ", which is not an earlier one since the last transform");
      const Node& used = expression[node.operands[i] = operand - first_];
      require(!used.stores(), "operation ", place_, " uses a store, which has no value");
      require(used.real || i >= real_operands_of(node.code), "operation ", place_,
              " takes a real operand, and operation ", operand, " is complex");
    }
    if (node.code == ONETRIP_SCALAR) {
      require(node.scalar >= 0 && node.scalar < ONETRIP_MAX_OPERATIONS, "operation ", place_, " takes the scalar ",
              node.scalar, ", and they are numbered from 0 to ", ONETRIP_MAX_OPERATIONS - 1);
      job_.takes_scalars = true;
    }
    if (node.accesses()) add_access(node, operation.number);
    node.real = has_real_value(node, expression);
    require(!node.stores() || node.real || !node.access.real, "operation ", place_,
            " stores a complex value in a real array");
    return node;
  }

  void add_access(Node& node, int array) {
    require(array >= 0 && array < fusion_.array_count, "operation ", place_, " takes array ", array, " of ",
            fusion_.array_count);
    node.access = access_of(fusion_, array, job_.transform);
    accesses_ += 1 + static_cast<int>(node.access.indices.size());
    if (accesses_ > ONETRIP_MAX_ACCESSES)
      throw Failure(ONETRIP_UNSUPPORTED, "the fusion is past the limit of ", ONETRIP_MAX_ACCESSES,
                    " loads, stores and indices");
    if (!node.stores()) return;
    require(part_ != part::before, "operation ", place_, " stores before the first transform");
    require(node.access.element <= ONETRIP_UINT8, "operation ", place_, " stores an element that can only be loaded");
  }

  Job& job_;
  const onetrip_fusion& fusion_;
  int part_ = part::before;
  int place_ = 0;
  int first_ = 0;  // the place of the part's first operation
  int accesses_ = 0;
};

}  // namespace

void add_fusion(Job& job, const onetrip_fusion& fusion) {
  require(
      fusion.operations != nullptr && fusion.arrays != nullptr && fusion.operation_count > 0 && fusion.array_count > 0,
      "the fusion lacks operations or arrays");
  if (fusion.operation_count > ONETRIP_MAX_OPERATIONS || fusion.array_count > ONETRIP_MAX_ACCESSES) {
    throw Failure(ONETRIP_UNSUPPORTED, "the fusion has ", fusion.operation_count, " operations and ",
                  fusion.array_count, " arrays, and the limits are ", ONETRIP_MAX_OPERATIONS, " and ",
                  ONETRIP_MAX_ACCESSES);
  }
  require(!job.transform.in_place, "a fusion cannot be in place");
  require(!job.transform.half_storage(), "a fusion computes in f32 or f64, and each array has its own element");
  for (const auto* axes : {&job.transform.axes, &job.transform.batches}) {
    for (const Axis& axis : *axes)
      require(axis.input_stride == 0 && axis.output_stride == 0,
              "a fusion's arrays have the strides, so its axes take 0");
  }
  job.entry = Entry::fusion;
  job.arrays.resize(fusion.array_count);
  Reader(job, fusion).read();
}

}  // namespace onetrip
