// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_OUTER_PRECODER_H
#define FDD_OUTER_PRECODER_H

#include "fdd-groups.h"

#include "ns3/fdd-geometry.h"
#include "ns3/object.h"

#include <optional>

namespace ns3::fddmimo
{

/**
 * @return For each group, the number r* of its dominant eigenmodes that the other groups null.
 *
 * It equals the group's rank, unless some group's null space would then be smaller than min(K_g,
 * r_g). In that case the weakest eigenmodes of the other groups are excluded one at a time. It is 0
 * for an empty group.
 */
std::vector<uint32_t> CountNulledModes(std::span<const UserGroup> groups);

/// @return Each group's strongest beams in the null space of the others (Kang et al., eq. 7-10).
std::vector<OuterBeams> BlockDiagonalise(std::span<const UserGroup> groups);

/// @return The block-diagonalised cell of a one-ring geometry, with its groups labelled in order.
CellStatistics DiagonaliseOneRing(const AntennaArray& array, std::span<const PinnedGroup> groups);

/// Extension point: computes the outer beams that carry each group's pilots and data.
class OuterPrecoder : public Object
{
  public:
    /// @return The type's TypeId.
    static TypeId GetTypeId();

    /**
     * Configure antenna ports that are independent of the users. All users then form one group that
     * uses every port, and neither the grouper nor the selector is called.
     *
     * @param arrayLayout Antenna layout of the array.
     * @return The layout of the ports that Design() will return. The default is empty: no fixed
     *     ports.
     */
    virtual std::optional<ArrayLayout> ConfigureFixedPorts(const ArrayLayout& arrayLayout);

    /// @return One entry per group, with at least one beam unless the group is empty.
    virtual std::vector<OuterBeams> Design(std::span<const UserGroup> groups) = 0;
};

/// The paper's outer precoder: BlockDiagonalise().
class BlockDiagonalPrecoder : public OuterPrecoder
{
  public:
    /// @return The type's TypeId.
    static TypeId GetTypeId();

    std::vector<OuterBeams> Design(std::span<const UserGroup> groups) override;
};

} // namespace ns3::fddmimo

#endif // FDD_OUTER_PRECODER_H
