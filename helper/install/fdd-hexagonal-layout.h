// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_HEXAGONAL_LAYOUT_H
#define FDD_HEXAGONAL_LAYOUT_H

#include "ns3/fdd-three-gpp-user.h"
#include "ns3/fdd-wrap-around.h"
#include "ns3/node-container.h"
#include "ns3/random-variable-stream.h"
#include "ns3/vector.h"

#include <optional>
#include <vector>

namespace ns3::fddmimo
{

/// The location and orientation of a cell's array. The sectors of one site share a node.
struct Sector
{
    Ptr<Node> node;       ///< Node of the site, which must have a MobilityModel
    double bearingDeg{0}; ///< Broadside azimuth in degrees, anticlockwise from the x axis
};

/// The layout of TR 38.901: sites ring by ring from the origin, with neighbours at 30, 90, ...
/// degrees, and sectors at 30, 150 and 270 degrees.
struct HexagonalLayout
{
    uint32_t cells{3};        ///< Number of cells, three per site; the last site may have fewer
    double siteDistance{500}; ///< Inter-site distance, in m
    double mastHeight{25};    ///< Base station antenna height, in m

    /// Minimum 2D distance from a site to a user, in m; 7% of siteDistance if empty
    std::optional<double> leastDistance{};
    double indoorShare{0.8}; ///< Fraction of the users that are indoors
    double carShare{0};      ///< Fraction of the outdoor users that are in cars
    bool hasFloors{true};    ///< Whether buildings have 4 to 8 floors instead of one
    bool wrapsAround{true};  ///< Whether wrap-around applies if the sites form complete rings

    /// @return The TR 38.901 layout for the ThreeGppFading::Scenario UMa, UMi or RMa.
    static HexagonalLayout Of(const std::string& scenario, uint32_t cellCount);

    /**
     * @return The shift vectors for Medium::SetWrapAround(); empty unless `wrapsAround` is set and
     *     the sites form complete rings (21, 57, 111, ... cells).
     */
    std::optional<WrapAround> GetWrapAround() const;

    /// @return The position of the site of cell `cellIndex`.
    Vector GetSitePosition(uint32_t cellIndex) const;

    /// @return The sectors, on new stationary nodes.
    std::vector<Sector> CreateSectors() const;

    /**
     * @return A position at a height of 1.5 m, uniformly distributed over the cell's third of its
     *     site's hexagon.
     */
    Vector DrawPosition(uint32_t cellIndex, UniformRandomVariable& random) const;

    /**
     * @return A new stationary user at a position from DrawPosition(): indoors on a random floor,
     *     in a car or outdoors, with a random bearing.
     */
    Ptr<Node> CreateUser(uint32_t cellIndex, UniformRandomVariable& random) const;

    /**
     * Create moving users as CreateUser() does. Each moves in a straight line in a random
     * direction.
     *
     * @param usersPerCell Number of users that start in each cell.
     * @param speedKmh Speed of every user, in km/h.
     * @param stream Index of the one random stream that is used.
     * @return The users, ordered by the cell in which they start.
     */
    NodeContainer CreateUsers(uint32_t usersPerCell, double speedKmh, int64_t stream = 0) const;
};

} // namespace ns3::fddmimo

#endif // FDD_HEXAGONAL_LAYOUT_H
