// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_WRAP_AROUND_H
#define FDD_WRAP_AROUND_H

#include "ns3/mobility-model.h"

#include <array>

namespace ns3::fddmimo
{

/// The two shortest translation vectors, 60 degrees apart, of a periodic layout.
using WrapAround = std::array<Vector, 2>;

/**
 * @return A mobility model whose position is always that of the wrap-around image of `site` nearest
 *     to `user`.
 */
Ptr<MobilityModel> CreateNearestImage(Ptr<MobilityModel> site,
                                      Ptr<MobilityModel> user,
                                      const WrapAround& translations);

} // namespace ns3::fddmimo

#endif // FDD_WRAP_AROUND_H
