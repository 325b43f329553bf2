// What matters most among many launches.
#pragma once

#include <wafer/json.hpp>

namespace wafer::ncu {

/// The kernels, costliest first. Each names its longest launch, which is the one that is shown in full.
Array group_launches(const Array& launches);

/// At most three, by the time that they would save over all launches. The costliest kernel always has its say, and a
/// kind that has been named comes again only if there is nothing else.
Array rank_findings(const Array& launches, const Json& hottest);

/// The first three findings as sentences.
Array recommend(const Array& findings);

}  // namespace wafer::ncu
