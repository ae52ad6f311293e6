// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-three-gpp-clusters.h"

#include "ns3/fdd-random-arrays.h"
#include "ns3/fdd-units.h"

#include <algorithm>

namespace ns3::fddmimo
{

namespace
{

constexpr Index RAYS_PER_CLUSTER = 20; ///< Number of rays per cluster, M

/// The offsets alpha_m of Table 7.5-3, in the order of the sub-clusters of Table 7.5-5.
constexpr std::array<float, RAYS_PER_CLUSTER> RAY_OFFSETS{
    0.0447, -0.0447, 0.1413, -0.1413, 0.2492, -0.2492, 0.3715, -0.3715, 2.1551, -2.1551,
    0.5129, -0.5129, 0.6797, -0.6797, 1.5195, -1.5195, 0.8844, -0.8844, 1.1481, -1.1481};

/// The index bounds of the three sub-clusters in RAY_OFFSETS.
constexpr std::array<Index, 4> SUBCLUSTER_BOUNDS{0, 10, 16, RAYS_PER_CLUSTER};

/// Column indices of a cluster's random numbers. The first four are the angular offsets Y_n.
enum Column : uint8_t
{
    AOD,
    AOA,
    ZOD,
    ZOA,
    DELAY,
    SHADOWING,
    COLUMN_COUNT
};

/// @return Standard normal samples, one row per cluster, that vary smoothly with `position`.
Eigen::ArrayXXd
DrawSmoothNormals(const ClusterTable& table, const Vector& position, uint64_t seed)
{
    // With a tile width of 1.25 correlation distances, the correlation at that distance is near 1 /
    // e.
    const double tilesPerMetre = 1 / (1.25 * table.clusterCorrelationDistance);
    Eigen::ArrayXXd normals = Eigen::ArrayXXd::Zero(table.clusterCount, COLUMN_COUNT);
    for (const auto& [tile, powerFraction] : ComputeTileWeights(
             {position.x * tilesPerMetre, position.y * tilesPerMetre, position.z * tilesPerMetre},
             1))
    {
        Random random(DeriveSeed(seed, tile));
        normals += std::sqrt(2 * powerFraction) *
                   GaussianMatrix(random, table.clusterCount, COLUMN_COUNT).array().real();
    }
    return normals;
}

/// The delay, power and four angles of each cluster.
struct ClusterCentres
{
    Eigen::ArrayXd delays; ///< Delay of each cluster, in s
    Eigen::ArrayXd powers; ///< Normalised power of each cluster (eq. 7.5-6)
    /// Angles relative to the LOS direction in degrees, clusters x Column
    Eigen::ArrayX4d angles;
};

/// Steps 5 to 7, without the ray offsets. `kFactorDb` is empty if there is no LOS ray.
ClusterCentres
ComputeClusterCentres(const ClusterTable& table,
                      const LargeScaleValues& spreads,
                      std::optional<double> kFactorDb,
                      const Eigen::ArrayXXd& normals,
                      Random& signGenerator)
{
    const auto convertToExponential = [](double normal) {
        return -std::log(std::erfc(normal / std::numbers::sqrt2) / 2);
    };
    ClusterCentres centres;
    Index firstCluster = 0;
    centres.delays =
        table.delayScaling * spreads[DS] * normals.col(DELAY).unaryExpr(convertToExponential);
    centres.delays -= centres.delays.minCoeff(&firstCluster);
    centres.powers =
        (-centres.delays * (table.delayScaling - 1) / (table.delayScaling * spreads[DS]) -
         std::numbers::ln10 / 10 * table.clusterShadowing * normals.col(SHADOWING))
            .exp();
    centres.powers /= centres.powers.sum();

    auto [azimuthScale, zenithScale] = table.angleScaling;
    Eigen::ArrayXd powersWithLos = centres.powers;
    if (kFactorDb)
    {
        // Eq. 7.5-3, 7.5-8, 7.5-10 and 7.5-15. K is limited because the polynomial of eq. 7.5-15 is
        // 0 at K = -10 dB.
        const double k = std::max(*kFactorDb, -8.0);
        centres.delays /= 0.7705 - 0.0433 * k + 0.0002 * k * k + 0.000017 * k * k * k;
        powersWithLos[firstCluster] += FromDb(*kFactorDb);
        azimuthScale *= 1.1035 - 0.028 * k - 0.002 * k * k + 0.0001 * k * k * k;
        zenithScale *= 1.3086 + 0.0339 * k - 0.0077 * k * k + 0.0002 * k * k * k;
    }
    const Eigen::ArrayXd logAttenuations = -(powersWithLos / powersWithLos.maxCoeff()).log();
    centres.angles.resize(table.clusterCount, 4);
    for (const auto& [column, parameter] :
         {std::pair{AOD, ASD}, {AOA, ASA}, {ZOD, ZSD}, {ZOA, ZSA}})
    {
        auto angles = centres.angles.col(column);
        angles = column < ZOD
                     ? Eigen::ArrayXd(2 / 1.4 / azimuthScale * logAttenuations.abs().sqrt())
                     : Eigen::ArrayXd(logAttenuations / zenithScale);
        for (double& angle : angles)
        {
            angle *= signGenerator.Bits() % 2 == 0 ? 1 : -1;
        }
        angles = (angles + normals.col(column) / 7) * spreads[parameter];
        angles -= kFactorDb ? double{angles[firstCluster]} : 0;
    }
    return centres;
}

/**
 * @return A random permutation of the ray offsets (step 8), within each sub-cluster if `isSplit`.
 *     It consumes the same count of random numbers in both cases.
 */
std::array<float, RAYS_PER_CLUSTER>
ShuffleOffsets(bool isSplit, Random& random)
{
    std::array<float, RAYS_PER_CLUSTER> offsets = RAY_OFFSETS;
    for (Index ray = 1, subcluster = 0; ray < RAYS_PER_CLUSTER; ++ray)
    {
        subcluster += isSplit && ray == SUBCLUSTER_BOUNDS.at(subcluster + 1) ? 1 : 0;
        const Index firstRay = SUBCLUSTER_BOUNDS.at(subcluster);
        std::swap(offsets[ray],
                  offsets[firstRay + (((random.Bits() >> 32) * (ray - firstRay + 1)) >> 32)]);
    }
    return offsets;
}

} // namespace

void
Rays::SwapDepartureAndArrival()
{
    zod.swap(zoa);
    aod.swap(aoa);
}

Rays
ComputeLosRay(const EndpointVectors& positions)
{
    const Vector displacement = positions.user - positions.site;
    const double zenith = std::atan2(std::hypot(displacement.x, displacement.y), displacement.z);
    const double azimuth = std::atan2(displacement.y, displacement.x);
    const auto makeSingletonArray = [](double value) {
        return Eigen::ArrayXf::Constant(1, static_cast<float>(value));
    };
    return {makeSingletonArray(1),
            makeSingletonArray(0),
            makeSingletonArray(zenith),
            makeSingletonArray(azimuth),
            makeSingletonArray(PI - zenith),
            makeSingletonArray(azimuth + PI),
            {{0, 1, 0}}};
}

Clusters
DrawClusters(const SiteUserLink& siteUserLink,
             bool isLos,
             const EndpointVectors& positions,
             uint64_t seed)
{
    const Propagation propagation = siteUserLink.GetPropagation(isLos);
    const ClusterTable& table = GetClusterTable(siteUserLink.GetSettings().scenario, propagation);
    const auto [spreads, distribution] = siteUserLink.GetLargeScaleParameters(isLos, positions);
    const auto kFactorDb =
        propagation == Propagation::LOS ? std::optional(spreads[KF]) : std::nullopt;
    Random random(DeriveSeed(seed, static_cast<uint64_t>(propagation)));
    const Vector displacement =
        positions.user - positions.site -
        (siteUserLink.GetInitialPositions().user - siteUserLink.GetInitialPositions().site);
    const Eigen::ArrayXXd normals = DrawSmoothNormals(table, displacement, random.Bits());
    const ClusterCentres centres =
        ComputeClusterCentres(table, spreads, kFactorDb, normals, random);

    const Rays losRay = ComputeLosRay(positions);
    const Eigen::Array4d meanAngles(losRay.aod[0],
                                    losRay.aoa[0],
                                    losRay.zod[0] + Radians(distribution.zodOffset),
                                    siteUserLink.IsIndoor() ? PI / 2 : losRay.zoa[0]);
    const Eigen::Array4d clusterSpreads(table.clusterSpreads[0],
                                        table.clusterSpreads[1],
                                        3.0 / 8 * std::pow(10, distribution.means[ZSD]),
                                        table.clusterSpreads[2]);
    Eigen::ArrayXd sortedPowers = centres.powers;
    std::ranges::partial_sort(sortedPowers, sortedPowers.begin() + 2, std::greater());

    Clusters clusters{.scatteredRays = {},
                      .losPower = kFactorDb ? 1 / (1 + FromDb(-*kFactorDb)) : 0};
    Rays& rays = clusters.scatteredRays;
    const std::array angles{&rays.aod, &rays.aoa, &rays.zod, &rays.zoa};
    const double minPower = sortedPowers[0] * FromDb(-25);
    const Index rayCount = RAYS_PER_CLUSTER * (centres.powers >= minPower).count();
    for (Eigen::ArrayXf* values :
         {&rays.power, &rays.crossPower, &rays.aod, &rays.aoa, &rays.zod, &rays.zoa})
    {
        values->resize(rayCount);
    }
    for (Index n = 0, firstRay = 0; n < centres.powers.size(); ++n)
    {
        // A removed cluster also consumes its random numbers, so that those of other clusters are
        // unchanged.
        const bool isSplit = centres.powers[n] >= sortedPowers[1];
        const std::array offsets{RAY_OFFSETS,
                                 ShuffleOffsets(isSplit, random),
                                 ShuffleOffsets(isSplit, random),
                                 ShuffleOffsets(isSplit, random)};
        ComplexLanes xprNormals;
        FillGaussian(random, {&xprNormals, 1});
        if (centres.powers[n] < minPower)
        {
            continue;
        }
        for (Index column = 0; column < 4; ++column)
        {
            angles.at(column)->segment<RAYS_PER_CLUSTER>(firstRay) =
                static_cast<float>(meanAngles[column] + Radians(centres.angles(n, column))) +
                static_cast<float>(Radians(clusterSpreads[column])) *
                    Eigen::Array<float, RAYS_PER_CLUSTER, 1>::Map(offsets.at(column).data());
        }
        rays.power.segment<RAYS_PER_CLUSTER>(firstRay) =
            static_cast<float>(centres.powers[n] * (1 - clusters.losPower) / RAYS_PER_CLUSTER);
        rays.crossPower.segment<RAYS_PER_CLUSTER>(firstRay) =
            (static_cast<float>(-std::numbers::ln10 / 10) *
             (static_cast<float>(table.xpr[0]) +
              static_cast<float>(std::numbers::sqrt2 * table.xpr[1]) *
                  xprNormals.re.head<RAYS_PER_CLUSTER>()))
                .exp();
        for (size_t subcluster = 0; subcluster < (isSplit ? 3 : 1); ++subcluster)
        {
            rays.taps.push_back(
                {firstRay + SUBCLUSTER_BOUNDS.at(subcluster),
                 isSplit ? SUBCLUSTER_BOUNDS.at(subcluster + 1) - SUBCLUSTER_BOUNDS.at(subcluster)
                         : RAYS_PER_CLUSTER,
                 centres.delays[n] +
                     1.28 * static_cast<double>(subcluster) * distribution.clusterDelaySpread});
        }
        firstRay += RAYS_PER_CLUSTER;
    }

    // Wrap zenith angles into [0, pi] without changing the azimuth (eq. 7.5-18).
    constexpr auto TWO_PI = static_cast<float>(2 * PI);
    for (Eigen::ArrayXf* zeniths : {&rays.zod, &rays.zoa})
    {
        *zeniths = (*zeniths - TWO_PI * (*zeniths / TWO_PI).round()).abs();
    }
    return clusters;
}

} // namespace ns3::fddmimo
