// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-file-fading.h"

#include "fdd-channel-file.h"
#include "fdd-local-mean-loss.h"

#include "ns3/boolean.h"
#include "ns3/fdd-attributes.h"
#include "ns3/fdd-interpolation.h"
#include "ns3/fdd-linear-algebra.h"
#include "ns3/fdd-require.h"
#include "ns3/fdd-units.h"
#include "ns3/simulator.h"
#include "ns3/string.h"
#include "ns3/uinteger.h"

#include <format>
#include <map>
#include <utility>

namespace ns3::fddmimo
{

NS_OBJECT_ENSURE_REGISTERED(FileFading);

namespace
{

/// Interpolation stencil: sample indices along one axis, with their weights.
using Stencil = std::vector<std::pair<Index, double>>;

bool
IsOnSample(double position)
{
    return std::abs(position - std::round(position)) < 1e-9;
}

/**
 * @return The Lagrange interpolation stencil at `position`, over at most `maxSampleCount` samples
 *     of an axis of `axisLength` samples.
 */
Stencil
MakeStencil(double position, Index axisLength, Index maxSampleCount)
{
    position = std::clamp(position, 0.0, static_cast<double>(axisLength - 1));
    if (maxSampleCount == 1 || IsOnSample(position))
    {
        return {{std::lround(position), 1}};
    }
    // A polynomial oscillates near its outermost samples, so use a lower order near the axis
    // boundaries.
    const auto lowerIndex = static_cast<Index>(position);
    const Index sampleCount =
        std::min({maxSampleCount,
                  axisLength,
                  std::max<Index>(2 * std::min(lowerIndex + 1, axisLength - 1 - lowerIndex), 4)});
    const Index firstIndex =
        std::clamp<Index>(lowerIndex + 1 - sampleCount / 2, 0, axisLength - sampleCount);
    Stencil stencil;
    for (Index k = 0; k < sampleCount; ++k)
    {
        stencil.emplace_back(
            firstIndex + k,
            ComputeLagrangeWeight(sampleCount, k, position - static_cast<double>(firstIndex)));
    }
    return stencil;
}

/**
 * Averaging window of a link's local mean gain, equal to the RSRP measurement period of TS 38.133.
 * No statistic uses a sample that is later than both this time and the current time.
 */
constexpr double MEAN_WINDOW_SECONDS = 0.2;

/// Lower limit of a linear path gain, equal to that of LinkTable
constexpr double MIN_MEAN_GAIN = 1e-40;

/// The time axis of one link of a file. A position on it counts samples from 0.
struct LinkTimeline
{
    std::shared_ptr<const ChannelFile> file; ///< File that contains the link
    Index baseStation;                       ///< Base station index of the link
    Index user;                              ///< User index of the link
    Time samplePeriod;                       ///< Interval between time samples

    /// @return The number of samples.
    Index GetTimeCount() const
    {
        return file->GetAxisLength(ChannelFile::TIMES);
    }

    /// @return The position of `time`, which is always 0 in a static channel.
    double GetPosition(Time time) const
    {
        return GetTimeCount() > 1 ? time.GetDouble() / samplePeriod.GetDouble() : 0;
    }

    /// @return The number of samples in MEAN_WINDOW_SECONDS, clamped to [1, GetTimeCount()].
    Index GetWindowLength() const
    {
        return std::clamp<Index>(std::lround(MEAN_WINDOW_SECONDS / samplePeriod.GetSeconds()),
                                 1,
                                 GetTimeCount());
    }

    /**
     * @return The linear mean gain of the last `windowLength` samples up to `position`, or up to
     *     the end of the first window if that is later.
     */
    double GetMeanGain(double position, Index windowLength) const
    {
        const double windowEnd = std::clamp(position + 1,
                                            static_cast<double>(GetWindowLength()),
                                            static_cast<double>(GetTimeCount()));
        return std::max(
            file->GetMeanPower(baseStation,
                               user,
                               std::max(windowEnd - static_cast<double>(windowLength), 0.0),
                               windowEnd),
            MIN_MEAN_GAIN);
    }

    /**
     * @return The linear local mean gain at `position`, which is the path gain and normalises the
     *     fading.
     */
    double GetLocalGain(double position) const
    {
        // When a path appears, the interpolated sample rises before the window mean does. This
        // limit keeps the normalised fading within the range of the CQI and of single precision.
        constexpr double MAX_FADING_POWER = 100;
        double power = 0;
        for (const auto& [time, weight] : MakeStencil(position, GetTimeCount(), 8))
        {
            const auto sampleBegin = static_cast<double>(time);
            power += weight * weight *
                     file->GetMeanPower(baseStation, user, sampleBegin, sampleBegin + 1);
        }
        return std::max(GetMeanGain(position, GetWindowLength()), power / MAX_FADING_POWER);
    }
};

/// One link of a file, normalised by the square root of its local mean gain.
class ReplayedLink : public FadingLink
{
  public:
    /// The file samples that a link replays, and the replay mode.
    struct Source
    {
        LinkTimeline bandTimeline;     ///< Samples of this link's band
        LinkTimeline downlinkTimeline; ///< Downlink samples, which define the path gain
        bool isDelayed; ///< Whether earlier samples of the downlink replace those of the uplink
    };

    /**
     * The link's array, with `layout`, occupies the first rows and columns of the file's
     * `fullLayout`.
     */
    ReplayedLink(Source source,
                 const ArrayLayout& fullLayout,
                 const ArrayLayout& layout,
                 const LinkSetup& setup,
                 uint32_t subbandCount)
        : m_source(std::move(source)),
          m_timeCount(m_source.bandTimeline.GetTimeCount()),
          m_weightedSum(setup.userAntennas, fullLayout.GetAntennaCount())
    {
        for (uint32_t antenna = 0; antenna < layout.GetAntennaCount(); ++antenna)
        {
            const uint32_t polarisation = antenna / (layout.rowCount * layout.columnCount);
            m_fileAntennaIndices.push_back(
                (polarisation * fullLayout.columnCount + antenna % layout.columnCount) *
                    fullLayout.rowCount +
                antenna / layout.columnCount % layout.rowCount);
        }
        // Interpolating weakly correlated frequencies gives an unphysical channel, so use the
        // nearest sample in that case.
        const auto& [file, baseStation, user, samplePeriod] = m_source.bandTimeline;
        const bool canInterpolate =
            file->GetFrequencyCorrelation(baseStation,
                                          user,
                                          m_source.bandTimeline.GetWindowLength()) > 0.8;
        const Index frequencyCount = file->GetAxisLength(ChannelFile::FREQUENCIES);
        for (const double offset : setup.GetFrequencyOffsets(subbandCount))
        {
            m_frequencyStencils.push_back(MakeStencil(
                (offset / setup.bandwidthHz + 0.5) * static_cast<double>(frequencyCount) - 0.5,
                frequencyCount,
                canInterpolate ? 4 : 1));
            for (const auto& [frequency, weight] : m_frequencyStencils.back())
            {
                m_samples.try_emplace(frequency);
            }
        }
    }

    void Evaluate(Time now, SubbandChannels& channels) override
    {
        const auto& [file, baseStation, user, samplePeriod] = m_source.bandTimeline;
        double position = m_source.bandTimeline.GetPosition(now);
        if (position > static_cast<double>(m_timeCount - 1) + 1e-9)
        {
            ThrowInvalidSetting(file->GetArray().GetDescription(),
                                " is too short: it ends at ",
                                (samplePeriod * (m_timeCount - 1)).As(Time::MS));
        }
        // Value of J0 when the Doppler shift is a quarter of the sampling rate.
        constexpr double MIN_CORRELATION = 0.47;
        constexpr Index MIN_TIME_COUNT = 64;
        if (const double correlation = file->GetTimeCorrelation(
                baseStation,
                user,
                std::max(static_cast<Index>(position) + 2, MIN_TIME_COUNT));
            correlation < MIN_CORRELATION && !IsOnSample(position))
        {
            ThrowInvalidSetting(file->GetArray().GetDescription(),
                                " is too coarse for its Doppler shift: user ",
                                user,
                                "'s samples ",
                                samplePeriod.As(Time::MS),
                                " apart have a correlation of ",
                                correlation,
                                ", but interpolation requires at least ",
                                MIN_CORRELATION);
        }
        if (m_source.isDelayed)
        {
            // A delay of one window preserves the statistics and decorrelates the fading. Until the
            // delay has elapsed, the first window is replayed in reverse.
            position = std::abs(
                position - static_cast<double>(
                               std::min(m_source.bandTimeline.GetWindowLength(), m_timeCount - 1)));
        }
        const Stencil timeStencil = MakeNormalisedStencil(position);
        for (auto& [frequency, sample] : m_samples)
        {
            ReadChannel(timeStencil, frequency, sample);
        }
        channels.resize(m_frequencyStencils.size());
        for (size_t k = 0; k < channels.size(); ++k)
        {
            channels[k].setZero(m_weightedSum.rows(), std::ssize(m_fileAntennaIndices));
            for (const auto& [frequency, weight] : m_frequencyStencils[k])
            {
                channels[k] += weight * m_samples.at(frequency);
            }
        }
    }

    CovarianceFactor GetCovariance() override
    {
        // Estimate the covariance from the last second, at up to 64 times and 16 frequencies. The
        // estimate is updated every half window.
        const LinkTimeline& timeline = m_source.bandTimeline;
        const Index windowLength = timeline.GetWindowLength();
        const Index updatePeriod = (windowLength + 1) / 2;
        const auto currentIndex = static_cast<Index>(timeline.GetPosition(Simulator::Now()));
        const Index endIndex =
            std::clamp(currentIndex / updatePeriod * updatePeriod + 1, windowLength, m_timeCount);
        if (!m_covariance || endIndex != m_covarianceEnd)
        {
            const Index historyLength =
                std::min(endIndex, std::max<Index>(Div(Seconds(1), timeline.samplePeriod), 64));
            const Index frequencyCount = timeline.file->GetAxisLength(ChannelFile::FREQUENCIES);
            const Index timeCount = std::min<Index>(historyLength, 64);
            const Index frequencySampleCount = std::min<Index>(frequencyCount, 16);
            const Index antennaCount = std::ssize(m_fileAntennaIndices);
            ComplexMatrix samples(antennaCount,
                                  timeCount * frequencySampleCount * m_weightedSum.rows());
            ComplexMatrix sample;
            for (Index k = 0; k < timeCount * frequencySampleCount; ++k)
            {
                const Index time =
                    endIndex - 1 - k / frequencySampleCount * historyLength / timeCount;
                ReadChannel(MakeNormalisedStencil(static_cast<double>(time)),
                            k % frequencySampleCount * frequencyCount / frequencySampleCount,
                            sample);
                samples.middleCols(k * m_weightedSum.rows(), m_weightedSum.rows()) =
                    sample.adjoint();
            }
            // A link with only zero samples uses the identity; its gain is 0, so the value has no
            // effect.
            m_covariance = std::make_shared<ComplexMatrix>(
                samples.isZero(0)
                    ? ComplexMatrix::Identity(antennaCount, antennaCount)
                    : FactorizeCovariance(ComputeOuterProduct(samples) / samples.cols(), 1e-4));
            m_covarianceEnd = endIndex;
            timeline.file->GetArray().ReleasePages();
        }
        return m_covariance;
    }

  private:
    /**
     * @return The time stencil at `position`, divided by the square root of the downlink's local
     *     gain.
     */
    Stencil MakeNormalisedStencil(double position) const
    {
        const double gain = m_source.downlinkTimeline.GetLocalGain(position);
        Stencil stencil = MakeStencil(position, m_timeCount, 8);
        for (auto& [time, weight] : stencil)
        {
            weight *= gain > MIN_MEAN_GAIN ? 1 / std::sqrt(gain) : 0;
        }
        return stencil;
    }

    /// Set `channel` to the sum of the samples at index `frequency`, weighted by `timeStencil`.
    void ReadChannel(const Stencil& timeStencil, Index frequency, ComplexMatrix& channel)
    {
        const auto& [file, baseStation, user, samplePeriod] = m_source.bandTimeline;
        m_weightedSum.setZero();
        for (const auto& [time, weight] : timeStencil)
        {
            file->AddSample(baseStation, user, time, frequency, weight, m_weightedSum);
        }
        channel = m_weightedSum(Eigen::indexing::all, m_fileAntennaIndices);
    }

    Source m_source;
    Index m_timeCount;
    std::vector<Index> m_fileAntennaIndices;  ///< File index of each array antenna
    std::vector<Stencil> m_frequencyStencils; ///< Frequency interpolation stencil of each subband
    /// Current channel at each frequency index that a stencil uses
    std::map<Index, ComplexMatrix> m_samples;
    ComplexMatrix m_weightedSum;

    Index m_covarianceEnd{0}; ///< The time index after the last sample in m_covariance
    CovarianceFactor m_covariance;
};

} // namespace

/**
 * Loss model that assigns file indices to nodes in order of first use, and returns each link's
 * local mean gain.
 */
class FileFading::FileLossModel : public LocalMeanLossModel
{
  public:
    FileLossModel(std::shared_ptr<const ChannelFile> channelFile,
                  Time samplePeriod,
                  std::shared_ptr<const std::set<uint32_t>> relayNodeIds,
                  std::shared_ptr<std::vector<Ptr<Node>>> pendingUsers)
        : file(std::move(channelFile)),
          m_samplePeriod(samplePeriod),
          m_relayNodeIds(std::move(relayNodeIds)),
          m_pendingUsers(std::move(pendingUsers))
    {
    }

    /// @return The index along `axis` of the base station, user or relay with `mobility`.
    Index FindAxisIndex(ChannelFile::Axis axis, Ptr<MobilityModel> mobility) const
    {
        for (const Ptr<Node>& user : std::exchange(*m_pendingUsers, {}))
        {
            m_axisIndices[1].try_emplace(user->GetObject<MobilityModel>(), m_axisIndices[1].size());
        }
        const Index nonRelayCount = file->GetAxisLength(axis) - std::ssize(*m_relayNodeIds);
        const auto node = m_relayNodeIds->empty() ? nullptr : mobility->GetObject<Node>();
        if (const auto relayIt = node ? m_relayNodeIds->find(node->GetId()) : m_relayNodeIds->end();
            relayIt != m_relayNodeIds->end() && nonRelayCount > 0)
        {
            return nonRelayCount + std::distance(m_relayNodeIds->begin(), relayIt);
        }
        auto& axisIndices = m_axisIndices.at(axis == ChannelFile::USERS ? 1 : 0);
        const Index axisIndex = axisIndices.try_emplace(mobility, axisIndices.size()).first->second;
        if (axisIndex >= nonRelayCount)
        {
            ThrowInvalidSetting(file->GetArray().GetDescription(),
                                " has ",
                                file->GetAxisLength(axis),
                                axis == ChannelFile::USERS ? " users" : " base stations",
                                ", but more are installed",
                                m_relayNodeIds->empty() ? "" : ": each relay counts as one");
        }
        return axisIndex;
    }

    /// @return The downlink timeline between `site` and `user`.
    LinkTimeline FindLink(Ptr<MobilityModel> site, Ptr<MobilityModel> user) const
    {
        return {file,
                FindAxisIndex(ChannelFile::BASE_STATIONS, site),
                FindAxisIndex(ChannelFile::USERS, user),
                m_samplePeriod};
    }

    double GetRelativeGain(Ptr<MobilityModel> site, Ptr<MobilityModel> user) const override
    {
        const LinkTimeline link = FindLink(site, user);
        const double position = link.GetPosition(Simulator::Now());
        return link.GetLocalGain(position) / link.GetMeanGain(position, link.GetTimeCount());
    }

    void RequirePathLoss(Ptr<MobilityModel> site, Ptr<MobilityModel> user) const override
    {
        // Free-space loss exceeds this threshold at 1 m for 2 GHz, and at 2 m for 700 MHz.
        constexpr double MIN_PATH_LOSS_DB = 35;
        const LinkTimeline link = FindLink(site, user);
        const double gainDb = ToDb(link.GetMeanGain(0, link.GetWindowLength()));
        Require(gainDb <= -MIN_PATH_LOSS_DB,
                std::format("{} has a mean gain of {:.1f} dB between user {} and base station {}, "
                            "so it holds no path loss. Pin the SNR with --snr or PinSnr(), or save "
                            "the channel without normalising it",
                            file->GetArray().GetDescription(),
                            gainDb,
                            link.user,
                            link.baseStation));
    }

    std::shared_ptr<const ChannelFile> file; ///< Downlink channel file

  private:
    double DoCalcRxPower(double txPowerDbm,
                         Ptr<MobilityModel> a,
                         Ptr<MobilityModel> b) const override
    {
        const LinkTimeline link = FindLink(a, b);
        return txPowerDbm + ToDb(link.GetLocalGain(link.GetPosition(Simulator::Now())));
    }

    int64_t DoAssignStreams(int64_t /*stream*/) override
    {
        return 0;
    }

    Time m_samplePeriod; ///< Interval between time samples (attribute Step)
    std::shared_ptr<const std::set<uint32_t>> m_relayNodeIds; ///< Node IDs of the relays
    /// Users from FileFading::AddUser() that have no file index yet
    std::shared_ptr<std::vector<Ptr<Node>>> m_pendingUsers;
    /// File index of each mobility model: [0] for base stations, [1] for users
    mutable std::array<std::map<Ptr<MobilityModel>, Index>, 2> m_axisIndices;
};

TypeId
FileFading::GetTypeId()
{
    static TypeId tid =
        TypeId("ns3::fddmimo::FileFading")
            .SetParent<FadingModel>()
            .SetGroupName("FddMimo")
            .AddConstructor<FileFading>()
            .AddAttribute("Path",
                          "Path of the .npy file with the downlink channels.",
                          StringValue(""),
                          Fixed(MakeStringAccessor(&FileFading::m_path)),
                          MakeStringChecker())
            .AddAttribute(
                "UplinkPath",
                "Path of a .npy file with the uplink channels and the same axes; requires "
                "Medium::UplinkFrequency. If empty, the uplink is the downlink delayed by 200 ms.",
                StringValue(""),
                Fixed(MakeStringAccessor(&FileFading::m_uplinkPath)),
                MakeStringChecker())
            .AddAttribute("Step",
                          "Interval between the time samples of the file.",
                          TimeValue(MilliSeconds(1)),
                          Fixed(MakeTimeAccessor(&FileFading::m_samplePeriod)),
                          MakeTimeChecker(NanoSeconds(1)))
            .AddAttribute("Subbands",
                          "Number of report subbands. With 0, it is derived from the bandwidth, or "
                          "equals the file's frequency count if that is below 26.",
                          UintegerValue(0),
                          Fixed(MakeUintegerAccessor(&FileFading::m_subbandCount)),
                          MakeUintegerChecker<uint32_t>(0, MAX_SUBBANDS))
            .AddAttribute("Rows",
                          "Number of array rows, for the NR codebooks. With 0, the maximum that "
                          "gives at least twice as many columns as rows.",
                          UintegerValue(0),
                          Fixed(MakeUintegerAccessor(&FileFading::m_rowCount)),
                          MakeUintegerChecker<uint32_t>(0, MAX_ANTENNAS))
            .AddAttribute("DualPolarised",
                          "Whether an array with an even antenna count has two polarisations.",
                          BooleanValue(true),
                          Fixed(MakeBooleanAccessor(&FileFading::m_isDualPolarised)),
                          MakeBooleanChecker());
    return tid;
}

FileFading::FileFading()
    : m_relayNodeIds(std::make_shared<std::set<uint32_t>>()),
      m_pendingUsers(std::make_shared<std::vector<Ptr<Node>>>())
{
}

FileFading::~FileFading() = default;

void
FileFading::AddRelay(const Node& relay)
{
    m_relayNodeIds->insert(relay.GetId());
}

void
FileFading::AddUser(Ptr<Node> node)
{
    m_pendingUsers->push_back(node);
}

std::shared_ptr<const ChannelFile>
FileFading::OpenFile() const
{
    Require(!m_path.empty(), "FileFading::Path is empty, but must name a .npy file");
    return ChannelFile::OpenCached(m_path);
}

Ptr<PropagationLossModel>
FileFading::Start(double /*frequencyHz*/, uint64_t /*seed*/)
{
    m_lossModel =
        CreateObject<FileLossModel>(OpenFile(), m_samplePeriod, m_relayNodeIds, m_pendingUsers);
    return m_lossModel;
}

void
FileFading::CheckDuration(Time endTime) const
{
    const auto file = OpenFile();
    const Time lastSampleTime = m_samplePeriod * (file->GetAxisLength(ChannelFile::TIMES) - 1);
    Require(endTime <= lastSampleTime || lastSampleTime.IsZero(),
            file->GetArray().GetDescription(),
            " is too short: with a step of ",
            m_samplePeriod.As(Time::MS),
            " it ends at ",
            lastSampleTime.As(Time::MS),
            ", but the warm-up and the duration require ",
            endTime.As(Time::MS));
}

ArrayLayout
FileFading::ComputeGridLayout(uint32_t antennaCount) const
{
    const bool isFullArray = !m_lossModel || antennaCount == m_lossModel->file->GetAxisLength(
                                                                 ChannelFile::ARRAY_ANTENNAS);
    return ArrayLayout::FromAntennaCount(antennaCount,
                                         isFullArray ? m_rowCount : 0,
                                         m_isDualPolarised && antennaCount % 2 == 0,
                                         "FileFading");
}

ArrayLayout
FileFading::GetLayout(uint32_t antennaCount) const
{
    return ComputeGridLayout(antennaCount).SplitIntoPolarisations();
}

std::optional<uint32_t>
FileFading::GetSubbands() const
{
    if (m_subbandCount > 0)
    {
        return m_subbandCount;
    }
    // NR has approximately this number of subbands at 10 MHz and at 20 MHz.
    constexpr Index MIN_NR_SUBBAND_COUNT = 26;
    const Index frequencyCount = OpenFile()->GetAxisLength(ChannelFile::FREQUENCIES);
    return frequencyCount < MIN_NR_SUBBAND_COUNT ? std::optional<uint32_t>(frequencyCount)
                                                 : std::nullopt;
}

bool
FileFading::IsSelective() const
{
    return OpenFile()->GetAxisLength(ChannelFile::FREQUENCIES) > GetSubbands().value_or(0);
}

ArrayCalibration
FileFading::GetCalibration(const AntennaArray& /*array*/) const
{
    return {.scalesWithFrequency = !m_uplinkPath.empty()};
}

bool
FileFading::IsThreadSafe() const
{
    return true;
}

std::unique_ptr<FadingLink>
FileFading::CreateLink(const LinkSetup& setup)
{
    Require(m_lossModel != nullptr, "FileFading::Start() must be called before CreateLink()");
    Require(!setup.pinnedSector,
            "FileFading takes its angles from the file, so groups cannot be pinned");
    const ChannelFile& downlinkFile = *m_lossModel->file;
    const LinkTimeline link = m_lossModel->FindLink(setup.arrayEnd, setup.userEnd);
    const uint32_t antennaCount = setup.array.antennas;
    const ArrayLayout fullLayout =
        ComputeGridLayout(downlinkFile.GetAxisLength(ChannelFile::ARRAY_ANTENNAS));
    const ArrayLayout layout = ComputeGridLayout(antennaCount);
    const bool isArrayCompatible =
        link.baseStation + std::ssize(*m_relayNodeIds) <
                downlinkFile.GetAxisLength(ChannelFile::BASE_STATIONS)
            ? antennaCount == fullLayout.GetAntennaCount()
            : layout.rowCount <= fullLayout.rowCount &&
                  layout.columnCount <= fullLayout.columnCount &&
                  layout.polarisationCount <= fullLayout.polarisationCount;
    const Index unusedAntennaCount =
        downlinkFile.GetAxisLength(ChannelFile::USER_ANTENNAS) - setup.userAntennas;
    Require(isArrayCompatible &&
                (m_relayNodeIds->empty() ? unusedAntennaCount == 0 : unusedAntennaCount >= 0),
            downlinkFile.GetArray().GetDescription(),
            " does not fit ",
            antennaCount,
            " array antennas and ",
            setup.userAntennas,
            " user antennas");

    const bool usesUplinkFile = setup.uplink && !m_uplinkPath.empty();
    const auto file = usesUplinkFile ? ChannelFile::OpenCached(m_uplinkPath) : m_lossModel->file;
    Require(file->GetArray().GetShape() == downlinkFile.GetArray().GetShape(),
            file->GetArray().GetDescription(),
            " must have the shape of ",
            downlinkFile.GetArray().GetDescription());
    const LinkTimeline bandTimeline{file, link.baseStation, link.user, m_samplePeriod};
    constexpr double MAX_BAND_DIFFERENCE_DB = 30;
    const double differenceDb = ToDb(bandTimeline.GetMeanGain(0, link.GetWindowLength()) /
                                     link.GetMeanGain(0, link.GetWindowLength()));
    Require(
        std::abs(differenceDb) <= MAX_BAND_DIFFERENCE_DB,
        std::format("{} differs by {:.0f} dB from {} between user {} and base station {}, but both "
                    "bands must have the same path loss; save both files with the same scale",
                    file->GetArray().GetDescription(),
                    differenceDb,
                    downlinkFile.GetArray().GetDescription(),
                    link.user,
                    link.baseStation));
    return std::make_unique<ReplayedLink>(
        ReplayedLink::Source{bandTimeline, link, setup.uplink && !usesUplinkFile},
        fullLayout,
        layout,
        setup,
        GetSubbands().value_or(file->GetAxisLength(ChannelFile::FREQUENCIES)));
}

} // namespace ns3::fddmimo
