// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_FADING_MODEL_H
#define FDD_FADING_MODEL_H

#include "ns3/fdd-attributes.h"
#include "ns3/fdd-geometry.h"
#include "ns3/fdd-matrix.h"
#include "ns3/mobility-model.h"
#include "ns3/nstime.h"
#include "ns3/object.h"
#include "ns3/propagation-loss-model.h"

#include <memory>
#include <optional>

namespace ns3::fddmimo
{

/// The nodes and band of one link. The tx and rx roles are those of the downlink on both bands.
struct LinkSetup
{
    Ptr<MobilityModel> arrayEnd; ///< Mobility model of the node with the beamforming array
    Ptr<MobilityModel> userEnd;  ///< Mobility model of the user node
    AntennaArray array;          ///< Antenna array of the beamforming node
    uint32_t userAntennas{1};    ///< Number of antennas of the user node
    double frequencyHz{2e9};     ///< Carrier frequency, in Hz
    /// If set, overrides the angular sector derived from the node positions
    std::optional<AngularSector> pinnedSector;
    uint64_t seed{0};         ///< Random seed, unique to this pair of mobility models and this band
    double bandwidthHz{20e6}; ///< Bandwidth around the carrier, in Hz
    /// Seed of the parameters that both bands and all sectors of a site share; `seed` if empty
    std::optional<uint64_t> pathSeed{};
    bool uplink{false}; ///< Whether this is the uplink band, on which the user node transmits
    /// Frequency offsets from the carrier, in Hz. If not empty, they override the model's subbands
    std::vector<double> offsetsHz{};

    /**
     * Seed that the link's medium passed to FadingModel::Start(); if empty, that of the latest call
     */
    std::optional<uint64_t> startSeed{};
    /**
     * Whether the link carries only interference, so that its channel may be updated in discrete
     * steps
     */
    bool isInterferenceOnly{false};

    /**
     * @return `offsetsHz` if it is not empty, otherwise the centre offsets of `subbandCount` equal
     *     subbands, in Hz.
     */
    std::vector<double> GetFrequencyOffsets(uint32_t subbandCount) const;

    /**
     * @return The current node positions in wavelengths, and the phase that a scatterer Doppler
     *     shift of `dopplerHz` accumulates by time `now`.
     */
    FieldPosition GetFieldPosition(double dopplerHz, Time now) const;
};

/// The small-scale fading of one link on one band. It multiplies the path gain, and may have any
/// scale.
class FadingLink
{
  public:
    virtual ~FadingLink() = default;

    /**
     * Compute the channel at the current positions. The result must not depend on earlier calls.
     *
     * @param now Current simulation time.
     * @param channels Output: one matrix per subband, user antennas x array antennas.
     */
    virtual void Evaluate(Time now, SubbandChannels& channels) = 0;

    /**
     * @return A factor of the array covariance E[H^H H] / user antennas at the current positions.
     *     It is required only for ideal statistics. The default is null.
     */
    virtual CovarianceFactor GetCovariance();

    /**
     * @return The time until which the channel of an interference-only link stays constant. The
     *     default is `now`.
     */
    virtual Time GetNextChangeTime(Time now) const;

    /**
     * Optional fast path in single precision: set each column of `channels` to H^T of one subband.
     * @return Whether the fast path is implemented. The default is false, and the caller then uses
     *     Evaluate().
     */
    virtual bool EvaluatePacked(Time now, Eigen::MatrixXcf& channels);
};

/**
 * Extension point: creates the fading of each link. After a Live() attribute changes, the medium
 * calls Start() again and recreates all links with the same seeds.
 */
class FadingModel : public Object, public ChangeTracker
{
  public:
    /// @return The type's TypeId.
    static TypeId GetTypeId();

    /**
     * Initialise the model for a medium, before any link is created.
     *
     * @param frequencyHz Downlink carrier frequency of the medium, in Hz.
     * @param seed Seed of the random state that links share.
     * @return The path loss model associated with this fading model. The default is the macro-cell
     *     loss 128.1 + 37.6 log10(d / km) dB at 2 GHz.
     */
    virtual Ptr<PropagationLossModel> Start(double frequencyHz, uint64_t seed);

    /**
     * @return The link's current mean power gain from the first array antenna. It determines cell
     *     selection and which interferers are weak. The default is 1.
     */
    virtual double GetMeanGain(const LinkSetup& setup);

    /**
     * Throw InvalidSetting if the model has no channel up to `endTime`. The default accepts any
     * duration.
     */
    virtual void CheckDuration(Time endTime) const;

    /// @return The layout of an array of `antennaCount` antennas. The default is one row.
    virtual ArrayLayout GetLayout(uint32_t antennaCount) const;

    /**
     * @return The relation between the array's downlink and uplink responses. By default, each band
     *     has the phases defined by its LinkSetup::array.
     */
    virtual ArrayCalibration GetCalibration(const AntennaArray& array) const;

    /**
     * @return The number of report subbands of every link, if the model fixes it. The default is
     *     empty: the medium then sets the count for a frequency-selective model, and any other
     *     model has one subband per channel matrix.
     */
    virtual std::optional<uint32_t> GetSubbands() const;

    /**
     * @return Whether a link can be evaluated at arbitrary LinkSetup::offsetsHz, so that data can
     *     use a finer frequency resolution than CSI reports. The default is false: each subband is
     *     flat.
     */
    virtual bool IsSelective() const;

    /**
     * @return Whether different links may be evaluated concurrently. If so, they must access ns-3
     *     objects only through LinkSetup::GetFieldPosition() or under LockShared(). The default is
     *     false.
     */
    virtual bool IsThreadSafe() const;

    /// @return A new link whose random state is determined by `setup.seed`.
    virtual std::unique_ptr<FadingLink> CreateLink(const LinkSetup& setup) = 0;
};

} // namespace ns3::fddmimo

#endif // FDD_FADING_MODEL_H
