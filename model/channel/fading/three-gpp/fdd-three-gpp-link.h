// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_THREE_GPP_LINK_H
#define FDD_THREE_GPP_LINK_H

#include "fdd-ray-channel.h"
#include "fdd-three-gpp-scatterers.h"

#include "ns3/fdd-fading-model.h"

#include <list>

namespace ns3::fddmimo
{

/**
 * One band of a link of ThreeGppFading.
 *
 * At low speeds, the rays are summed only at knots an eighth of a wavelength apart, and the channel
 * is interpolated from six knots. The knots are extrapolated linearly from the current velocities,
 * so the result does not depend on earlier calls. The interpolation error is below -55 dB. An
 * interference-only link holds each channel for a quarter of a wavelength and at least 4 ms,
 * because only its statistics affect beams that were computed for other links.
 */
class ThreeGppLink : public FadingLink
{
  public:
    /// Create the link. If `hasClusters` is false, the LOS ray carries all the power.
    ThreeGppLink(ThreeGppScatterers scatterers,
                 LinkAntennas antennas,
                 const LinkSetup& setup,
                 bool hasClusters);

    void Evaluate(Time now, SubbandChannels& channels) override;
    CovarianceFactor GetCovariance() override;
    Time GetNextChangeTime(Time now) const override;
    bool EvaluatePacked(Time now, Eigen::MatrixXcf& channels) override;

    /**
     * @return The initial phases of step 10 for the `rayCount` rays of `drop`, in RayChannel's
     *     format.
     */
    Eigen::ArrayX4cf DrawPhases(const ThreeGppScatterers::Drop& drop, Index rayCount) const;

  private:
    /// A drop with its precomputed ray channel.
    struct CachedDrop
    {
        ThreeGppScatterers::Drop drop; ///< Drop that identifies this cache entry
        RayChannel scatteredChannel;   ///< Precomputed channel of the drop's NLOS rays
        double losPower;               ///< Power of the LOS ray; see Clusters::losPower
        uint64_t lastUseIndex;         ///< Value of m_sumCount when this entry was last used
    };

    /// All inputs that determine the channel.
    struct State
    {
        EndpointVectors positions; ///< Positions of the site and the user
        /// LOS fraction from a ChannelConditionModel, if one is configured
        std::optional<double> externalLosFraction;
        bool isIndoor{false}; ///< Whether the user is indoors

        /// @return Whether all fields are equal.
        bool operator==(const State&) const = default;
    };

    /// An interpolation knot: the cached channel for one state.
    struct Knot
    {
        State state; ///< State for which the channel was computed
        /**
         * Real and imaginary parts of that channel, in 16 bits because reading the knots is limited
         * by memory bandwidth; empty until first computed
         */
        std::vector<int16_t> components;
        float step{0}; ///< Quantisation step of `components`
    };

    /// @return The current state, with the nodes at `positions`.
    State GetState(const EndpointVectors& positions) const;

    /// Set `knot` to the channel at `positions`, unless it already has that state.
    void UpdateKnot(Knot& knot, const EndpointVectors& positions);

    /// @return The duration for which an interference-only link holds its channel constant.
    Time GetHoldTime() const;

    /// @return The positions at the start of the hold interval that contains `now`.
    EndpointVectors GetHeldPositions(Time now) const;

    /// @return `positions` extrapolated linearly with `velocities` by `seconds`.
    EndpointVectors ExtrapolatePositions(const EndpointVectors& positions,
                                         const EndpointVectors& velocities,
                                         double seconds) const;

    /// Set `channel` to the value of eq. 7.5-30 at `positions`.
    void SumRays(const EndpointVectors& positions, PackedChannel& channel);

    /// Cluster generator; both bands use the same seed and therefore the same clusters
    ThreeGppScatterers m_scatterers;
    LinkAntennas m_antennas;             ///< Arrays of both nodes, and the evaluated frequencies
    double m_wavelength;                 ///< Carrier wavelength, in m
    uint64_t m_seed;                     ///< Seed of the rays' initial phases
    bool m_hasClusters;                  ///< Whether NLOS clusters are enabled
    bool m_isInterferenceOnly;           ///< Whether the link carries only interference
    std::list<CachedDrop> m_cachedDrops; ///< Cache of recently used drops
    /// Cached LOS ray channel, with the positions that determine its angles
    std::optional<std::pair<EndpointVectors, RayChannel>> m_cachedLosChannel;
    uint64_t m_sumCount{0};             ///< Number of SumRays() calls
    std::array<Knot, 6> m_knots;        ///< Interpolation knots, indexed by knot index modulo 6
    std::optional<State> m_staticState; ///< State of `m_staticChannel`
    PackedChannel m_staticChannel;      ///< Cached channel of nodes that do not move
    State m_covarianceState;            ///< State for which m_covariance was computed
    CovarianceFactor m_covariance;      ///< Cached covariance factor
};

} // namespace ns3::fddmimo

#endif // FDD_THREE_GPP_LINK_H
