// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_LINK_TABLE_H
#define FDD_LINK_TABLE_H

#include "fdd-packed-channel.h"
#include "fdd-radio.h"
#include "fdd-wrap-around.h"

#include "ns3/fdd-fading-check.h"
#include "ns3/fdd-fading-model.h"

#include <array>
#include <deque>
#include <map>
#include <set>

namespace ns3::fddmimo
{

/**
 * @return The bias of cell selection for the sector of `site` at `bearing` rad, within 1e-6 dB. It
 *     breaks the tie among isotropic sectors in favour of the one that faces `user`.
 */
double GetSectorBiasDb(const MobilityModel& site, const MobilityModel& user, double bearing);

/// The beams and gain that a repeater applies to the pilots of its users.
struct RepeaterBeams
{
    ComplexVector donorBeam;  ///< Unit-norm antenna weights w towards the base station
    ComplexVector accessBeam; ///< Unit-norm antenna weights v towards the repeater's users
    double gain{0};           ///< Linear power gain
};

/**
 * The true channel between the radios of one medium: path loss and fading on both bands.
 *
 * The tx node of a link has the beamforming array and transmits on the downlink; the rx node is the
 * user. These names apply on both bands. Each tx node also has an interference link to the rx node
 * of every other link.
 */
class LinkTable
{
  public:
    /// The models and parameters of all links.
    struct Settings
    {
        /// Carrier frequencies in Hz, indexed by Direction
        std::array<double, 2> frequencies;
        double bandwidth;        ///< Bandwidth of each band, in Hz
        Ptr<FadingModel> fading; ///< Fading model of all links
        /// Path loss model; null to use the one from FadingModel::Start()
        Ptr<PropagationLossModel> pathLoss;
        /// Wrap-around translations, if the layout is periodic
        std::optional<WrapAround> wrapAround;
        uint64_t seed; ///< Seed from which the fading seed of each link is derived
        /// Number of RBGs. A frequency-selective model is evaluated once per RBG by default
        uint32_t rbgCount;
        /// Number of frequency samples per RBG on the downlink of a data link
        uint32_t frequencySamplesPerRbg;
        uint32_t prgCount; ///< Number of PRGs; the uplink of a data link has one sample for each
    };

    /// A radio's configuration, linear powers and links.
    struct RadioState
    {
        Radio radio;          ///< Configuration of the radio
        double txPower{0};    ///< Total transmit power, in W
        double noisePower{0}; ///< Noise power over the band, in W
        /// Link to each rx node, indexed by RadioId; empty unless this radio is a tx node
        std::vector<std::optional<LinkId>> links{};
    };

    /// The large-scale state of a link, without its instantaneous fading.
    struct LinkGain
    {
        LinkId id{0};       ///< ID of the link
        double pathGain{0}; ///< Linear path gain, equal on both bands
        /// Mean power of the fading, including the antenna gains; linear
        double meanFadingGain{1};
        bool isInterferenceOnly{false}; ///< Whether the link carries only interference
        /// Whether the link's fading is currently approximated by its mean power
        bool isWeakInterferer{false};
    };

    /// Store `settings` and start the fading model.
    explicit LinkTable(Settings settings);

    /// Add `radio` to the table. @return Its ID.
    RadioId AddRadio(const Radio& radio);

    /// Change the powers or bearing of radio `id`. The seeds of its links are unchanged.
    void UpdateRadioConfig(RadioId id, const Radio& radio);

    /// Mark the link between `txNode` and `rxNode` as a data link. @return Its ID.
    LinkId ConnectLink(RadioId txNode, RadioId rxNode, const LinkPins& pins);

    /// The links of the direct path and the repeater path from a base station to a user.
    struct Cascade
    {
        LinkId directLink;                          ///< Link from the base station to the user
        LinkId donorLink;                           ///< Link from the base station to the repeater
        LinkId accessLink;                          ///< Link from the repeater to the user
        std::shared_ptr<const RepeaterBeams> beams; ///< Beams and gain of the repeater
    };

    /**
     * @return A link with the sum of both paths, H_d + sqrt(gain) H_2 v w^T H_1, for pilots and
     *     power control. GetLinkGain() still returns the direct link. The result is valid while all
     *     three links of `cascade` are data links.
     */
    LinkId ConnectLink(const Cascade& cascade);

    /// Change `link` back to an interference-only link.
    void DisconnectLink(LinkId link);

    /// Register a radio as a tx node, so that its RSRP is measured before it has connected users.
    void RegisterTxNode(RadioId txNode);

    /// Stop updating the links to `rxNode` until its next RSRP measurement or connection.
    void SuspendRxNode(RadioId rxNode);

    /**
     * Measure the reference signal received power (RSRP) of each tx node at an rx node.
     *
     * @param rxNode Radio that measures.
     * @param errorStdDevDb Standard deviation of the Gaussian measurement error, in dB. All sectors
     *     of a site have the same error.
     * @param rsrps Output, indexed by RadioId: the power in W from the first transmit antenna at
     *     one receive antenna, averaged over the fading; 0 for a radio that is not a tx node.
     */
    void MeasureRsrps(RadioId rxNode, double errorStdDevDb, std::vector<double>& rsrps);

    /**
     * Update the path gains, and rank the interferers in every tenth update.
     *
     * @param slot Index of the current slot.
     * @param updatePeriodSlots Path gain update period, in slots (Medium::PathLossSlots).
     * @param weakInterferenceFraction Maximum fraction of interference plus noise that is
     *     approximated by its mean (Medium::FaintShare).
     */
    void UpdateLinks(uint64_t slot, uint32_t updatePeriodSlots, double weakInterferenceFraction);

    /**
     * @return The mean linear gain from the first antenna of `txNode` to `rxNode`, as in an RSRP
     *     measurement.
     */
    double GetCouplingGain(const Radio& txNode, const Radio& rxNode);

    /// @return The LinkSetup that is passed to the fading model for a link between two radios.
    LinkSetup MakeLinkSetup(const Radio& txNode, const Radio& rxNode, Direction direction);

    /// @return The distance between a site and a user in m, with any wrap-around.
    double GetDistance(Ptr<MobilityModel> site, Ptr<MobilityModel> user);

    /// @return The state of the radio with ID `radio`.
    const RadioState& GetRadioState(RadioId radio) const
    {
        return m_radios[radio];
    }

    /// @return The large-scale state of the existing link between `txNode` and `rxNode`.
    const LinkGain& GetLinkGain(RadioId txNode, RadioId rxNode) const
    {
        return m_links[m_radios[txNode].links.at(rxNode).value()];
    }

    /// @return A link's linear path gain.
    double GetPathGain(LinkId link) const;

    /// @return The linear RSRP gain of a data link: its path gain times the mean antenna gain.
    double GetRsrpGain(LinkId link) const;

    /// @return Total transmit power over noise between two single antennas, without fading; linear.
    double GetMeanSnr(LinkId link, Direction direction) const;

    /// @return A factor of the current downlink covariance at the tx node.
    CovarianceFactor GetCovariance(LinkId link);

    /// @return The current fading (user antennas x array antennas) on the band of `direction`.
    const SubbandChannels& GetChannels(LinkId link, Direction direction);

    /// @return The result of GetChannels() in single precision.
    const PackedChannel& GetPackedChannel(LinkId link, Direction direction);

    /// @return The antenna count of the rx node of `link`.
    uint32_t GetUserAntennaCount(LinkId link) const
    {
        return m_radios[m_links[link].rxNode].radio.array.antennas;
    }

    /// @return The number of radios.
    size_t GetRadioCount() const
    {
        return m_radios.size();
    }

    /// @return Whether the rx node of `link` receives interference from another tx node.
    bool HasInterferers(LinkId link) const;

    /**
     * @return The linear mean interference-to-noise ratio at the rx node of `link` when all
     *     interferers transmit at full power.
     */
    double GetFullLoadInterference(LinkId link) const;

  private:
    /// The cached result of GetPackedChannel() for one band.
    struct PackedState
    {
        PackedChannel channel; ///< Result of the latest evaluation
        Time nextChangeTime;   ///< Time at which `channel` expires
    };

    /// The fading of a link on one band.
    struct BandState
    {
        std::unique_ptr<FadingLink> fading; ///< Fading process that generates the channels
        SubbandChannels channels;           ///< Cached result of the latest evaluation
        std::optional<Time> evaluationTime; ///< Simulation time of the latest evaluation
    };

    /// The propagation path between a site and a user, shared by all sectors of the site.
    struct Path
    {
        /// Mobility model of the site, or of its nearest image with wrap-around
        Ptr<MobilityModel> site;
        Ptr<MobilityModel> user;        ///< Mobility model of the user
        uint64_t seed{0};               ///< Seed of the path's fading
        double gain{0};                 ///< Linear path gain
        std::optional<Time> updateTime; ///< Simulation time of the latest path loss evaluation
    };

    /// The link between two radios. The fields that interference reads fit in one cache line.
    struct alignas(64) Link : LinkGain
    {
        std::array<PackedState, 2> packedStates{}; ///< Packed channels, indexed by Direction
        RadioId txNode{0};                         ///< Radio with the beamforming array
        RadioId rxNode{0};                         ///< Radio of the user
        LinkPins pins;                             ///< Parameters that are fixed for this link
        Path* path{nullptr};                       ///< Propagation path between the two radios
        std::array<BandState, 2> bands{}; ///< Fading state of each band, indexed by Direction
        /// Vector from site to user at which `meanFadingGain` was computed, in m
        std::optional<Vector> meanGainDisplacement{};

        /// Linear power factor that is moved from the fading into the path gain
        double powerScale{1};
        bool isValidated{false};      ///< Whether the FadingValidator has validated this link
        uint32_t weakRankingCount{0}; ///< Number of consecutive rankings as a weak interferer

        /// Link that sums this link and a repeater path, once one has been created
        std::optional<LinkId> cascadeLink{};
        /// Component links, if this link is the sum of a direct path and a repeater path
        std::optional<Cascade> cascade{};
    };

    /**
     * @return The link between two radios, created if necessary. A new link is a weak interferer
     *     until it is ranked.
     */
    Link& GetOrCreateLink(RadioId txNode, RadioId rxNode);

    /**
     * Recompute the mean fading power of `link` if its nodes have moved beyond a distance
     * threshold.
     */
    void UpdateMeanFadingGain(Link& link);

    /**
     * Set `channels` to the current fading of `link`. Throws InvalidSetting if a matrix has the
     * wrong shape or is not finite.
     */
    void EvaluateFading(Link& link, Direction direction, SubbandChannels& channels) const;

    /// @return The nominal linear gain of the repeater path, including the array gain of one beam.
    double GetRepeaterPathGain(const Cascade& cascade) const;

    /**
     * Set `channels` to the sum of the direct and repeater paths of `link`, divided by the square
     * root of its path gain.
     */
    void ComputeCascadeChannels(const Link& link, Direction direction, SubbandChannels& channels);

    /**
     * Recreate the fading of `link`: both bands for a data link, only the downlink for an
     * interferer, and none for a weak interferer.
     */
    void CreateFading(Link& link);

    /**
     * Move the scale of the fading of `link` into its path gain if its power differs by more than
     * 35 dB from both 1 and FadingModel::GetMeanGain().
     */
    void NormaliseFading(Link& link, const LinkSetup& setup);

    /// Classify the weakest interferers of `rxNode` as weak, and create the fading of the others.
    void RankInterferers(RadioId rxNode, double weakInterferenceFraction);

    /// @return The path between `site` and `user`, created if necessary.
    Path& GetOrCreatePath(Ptr<MobilityModel> site, Ptr<MobilityModel> user);

    /// @return The current linear gain of `path` for a transmit power of `txPowerDbm`.
    double ComputePathGain(Path& path, double txPowerDbm) const;

    /// Update the path gain of `link` from the path loss model, or from its pinned SNR.
    void UpdatePathGain(Link& link) const;

    Settings m_settings; ///< Settings passed to the constructor
    /// Path loss model returned by FadingModel::Start()
    Ptr<PropagationLossModel> m_fadingLossModel;
    uint64_t m_fadingRevision;         ///< Revision of the fading model at its latest Start() call
    FadingValidator m_fadingValidator; ///< Validator of the covariances of the first links
    /// Index of each mobility model, in order of first use
    std::map<Ptr<MobilityModel>, uint32_t> m_mobilityIndices;
    /// Paths, keyed by the mobility indices of site and user
    std::map<std::array<uint32_t, 2>, Path> m_paths;
    std::vector<RadioState> m_radios; ///< Radio states, indexed by RadioId
    std::set<RadioId> m_txNodes;      ///< Radios that are the tx node of at least one link
    std::set<RadioId> m_rxNodes;      ///< Radios that are the rx node of at least one link
    std::deque<Link> m_links;         ///< Links, indexed by LinkId

    bool m_hasScaledFading{false}; ///< Whether the fading of any link includes a path loss
    /// Rx nodes whose links have changed since the last UpdateLinks() call
    std::set<RadioId> m_unrankedRxNodes;
    /**
     * Whether the set of tx nodes or a radio configuration has changed since the last UpdateLinks()
     * call
     */
    bool m_hasConfigChanged{false};
};

} // namespace ns3::fddmimo

#endif // FDD_LINK_TABLE_H
