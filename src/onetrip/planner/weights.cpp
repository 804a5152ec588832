// Written by tools/fit_costs.py.
#include "onetrip/planner/estimate.hpp"

namespace onetrip {

const std::array<Weight, demand::count> weights{{
    {"fixed_launch", Resource::fixed, 0.6},
    {"fixed_counters", Resource::fixed, 3},
    {"fixed_ramp", Resource::fixed, 0.5},
    {"fixed_code", Resource::fixed, 0.05},
    {"dram_bytes", Resource::dram, 1.08},
    {"dram_short_reads", Resource::dram, 0.15},
    {"dram_short_writes", Resource::dram, 0.2},
    {"dram_partial_writes", Resource::dram, 0.3},
    {"dram_spilled", Resource::dram, 0.3},
    {"dram_spilled_ring", Resource::dram, 0.3},
    {"l2_read_sectors", Resource::l2, 0.45},
    {"l2_written_sectors", Resource::l2, 0.65},
    {"l2_read_lines", Resource::l2, 0.1},
    {"l2_written_lines", Resource::l2, 0.15},
    {"l2_partial_writes", Resource::l2, 0.3},
    {"l2_crowding", Resource::l2, 0.3},
    {"l2_ring", Resource::l2, 0.1},
    {"issue_arithmetic", Resource::issue, 1.1},
    {"issue_double", Resource::issue, 1},
    {"issue_twiddles", Resource::issue, 1.1},
    {"issue_accesses", Resource::issue, 1.3},
    {"issue_indices", Resource::issue, 1.1},
    {"issue_folds", Resource::issue, 1.1},
    {"issue_windows", Resource::issue, 1.1},
    {"issue_code", Resource::issue, 0.2},
    {"l1_shared", Resource::l1, 1.1},
    {"l1_lines", Resource::l1, 1},
    {"l1_tables", Resource::l1, 1},
    {"latency_block", Resource::latency, 0.4},
    {"latency_ticket", Resource::latency, 1},
    {"latency_poll", Resource::latency, 0.7},
    {"latency_loads", Resource::latency, 0.35},
    {"latency_dram", Resource::latency, 0.5},
    {"latency_turns", Resource::latency, 0.06},
    {"latency_thread", Resource::latency, 1},
    {"latency_issue", Resource::latency, 0.5},
    {"latency_bytes", Resource::latency, 0.7},
}};

}  // namespace onetrip
