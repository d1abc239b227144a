// A `top` over a whole stream keeps few of its rows. This lets a scan drop the others by their first key
// alone, before it decodes their other fields.
#pragma once

#include "exec/grouping/group_plan.h"

namespace spl {

// A step to go straight before the plan's own, or null if the plan is no lone `top`. It does nothing unless
// a scan takes it as a filter, and nothing once `plan` is gone.
Ref<Step> contenders_step(const Context& context, const Shape& input,
                          const std::shared_ptr<const GroupPlan>& plan);

}  // namespace spl
