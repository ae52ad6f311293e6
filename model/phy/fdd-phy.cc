// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-phy.h"

#include "fdd-channel-oracle.h"
#include "fdd-downlink-receiver.h"
#include "fdd-medium.h"

#include "ns3/fdd-random-arrays.h"
#include "ns3/fdd-require.h"
#include "ns3/fdd-small-products.h"
#include "ns3/simulator.h"

namespace ns3::fddmimo
{

Phy::Phy(Ptr<Medium> medium, const Radio& radio, uint64_t seed)
    : m_medium(medium),
      m_seed(seed),
      m_random(~seed)
{
    medium->Start();
    m_format = medium->GetFormat();
    m_id = medium->GetLinks().AddRadio(radio);
}

Phy::~Phy()
{
    for (const auto& [listener, phase] : m_listeners)
    {
        m_medium->RemoveListener(*listener, phase);
    }
}

void
Phy::UpdateRadioConfig(const Radio& radio)
{
    m_medium->GetLinks().UpdateRadioConfig(m_id, radio);
}

void
Phy::AddListener(SlotListener& listener, std::initializer_list<SlotPhase> phases)
{
    for (const SlotPhase phase : phases)
    {
        m_medium->AddListener(listener, phase);
        m_listeners.emplace_back(&listener, phase);
    }
}

PhyLink
Phy::CreateLink(const Phy& rxPhy, const LinkPins& overrides)
{
    LinkTable& links = m_medium->GetLinks();
    const LinkId id = links.ConnectLink(m_id, rxPhy.m_id, overrides);
    const FadingModel& fading = *m_medium->GetFading();
    const std::optional<uint32_t> subbandCount =
        fading.IsSelective() ? m_format.subbandCount : fading.GetSubbands();
    const auto frequencySampleCount =
        subbandCount && !fading.IsSelective()
            ? *subbandCount
            : static_cast<uint32_t>(links.GetPackedChannel(id, Direction::DOWNLINK).cols());
    const uint32_t linkSubbandCount = subbandCount.value_or(frequencySampleCount);
    return {id,
            m_id,
            rxPhy.m_id,
            links.GetRadioState(m_id).radio.array.antennas,
            links.GetRadioState(rxPhy.m_id).radio.array.antennas,
            linkSubbandCount,
            linkSubbandCount,
            fading.IsSelective() ? m_format.prgCount : linkSubbandCount,
            frequencySampleCount,
            {links, id},
            Random(DeriveSeed(m_seed, id))};
}

void
Phy::ReleaseLink(const PhyLink& link)
{
    m_medium->GetLinks().DisconnectLink(link.id);
}

void
Phy::EnableReferenceSignals()
{
    m_medium->GetLinks().RegisterTxNode(m_id);
}

void
Phy::SuspendReception()
{
    m_medium->GetLinks().SuspendRxNode(m_id);
}

void
Phy::MeasureRsrps(double errorDb, std::vector<double>& powers)
{
    m_medium->GetLinks().MeasureRsrps(m_id, errorDb, powers);
}

double
Phy::GetNoisePower() const
{
    return m_medium->GetLinks().GetRadioState(m_id).noisePower;
}

uint32_t
Phy::GetAntennaCount() const
{
    return m_medium->GetLinks().GetRadioState(m_id).radio.array.antennas;
}

double
Phy::GetPower() const
{
    return m_medium->GetLinks().GetRadioState(m_id).txPower;
}

ArrayLayout
Phy::GetLayout() const
{
    const uint32_t antennaCount = GetAntennaCount();
    const ArrayLayout layout = m_medium->GetFading()->GetLayout(antennaCount);
    Require(layout.GetAntennaCount() == antennaCount,
            "the FadingModel must lay out ",
            antennaCount,
            " antennas");
    return layout;
}

ArrayCalibration
Phy::GetCalibration() const
{
    return m_medium->GetFading()->GetCalibration(
        m_medium->GetLinks().GetRadioState(m_id).radio.array);
}

double
Phy::GetCarrierRatio() const
{
    return m_medium->GetFrequency(Direction::DOWNLINK) / m_medium->GetFrequency(Direction::UPLINK);
}

void
Phy::StartTransmission(const Transmission& transmission)
{
    m_medium->AddTransmission(transmission);
}

std::span<const LayerReception>
Phy::ReceiveDownlink(const Transmission& transmission) const
{
    return m_medium->GetDownlinkReceiver().GetReceptions(transmission.radio, m_id);
}

bool
Phy::HasInterferers(const PhyLink& link) const
{
    return m_medium->GetLinks().HasInterferers(link.id);
}

void
Phy::MeasureInterference(const PhyLink& link, std::vector<ComplexMatrix>& covariances)
{
    m_medium->GetDownlinkReceiver().MeasureInterference(link.sender, m_id, covariances);
}

Complex
Phy::AdvancePhaseDrift(PhyLink& link) const
{
    const LinkTable& links = m_medium->GetLinks();
    const double standardDeviation =
        std::hypot(links.GetRadioState(link.sender).radio.phaseDriftStdDev,
                   links.GetRadioState(link.receiver).radio.phaseDriftStdDev);
    if (standardDeviation == 0)
    {
        return 1;
    }

    // The phase is a random walk. The real part of a CN(0, 1) variable has variance 1 / 2.
    const double elapsedMs =
        1e3 * (Simulator::Now() - std::exchange(link.phaseTime, Simulator::Now())).GetSeconds();
    link.phase += standardDeviation * std::sqrt(2 * elapsedMs) * link.noiseRandom.Gaussian().real();
    return std::polar(1.0, link.phase);
}

void
Phy::ReceiveCsiRs(PhyLink& link,
                  const ComplexMatrix* portBeams,
                  double noiseVariance,
                  double resourceElementCount,
                  PackedSamples& pilots)
{
    ChannelOracle(link.budget).ReadPortChannels(portBeams, pilots);
    PackedChannel& entries = pilots.entries;
    if (const Complex drift = AdvancePhaseDrift(link); drift != 1.0)
    {
        entries *= std::complex<float>(drift);
    }
    const double evm = m_medium->GetLinks().GetRadioState(link.sender).radio.evm;
    const double distortion =
        evm > 0 ? evm * evm * entries.cwiseAbs2().mean() / resourceElementCount : 0;

    // The limit keeps sums of squared entries within the range of single precision.
    constexpr double MAX_NOISE_VARIANCE = 1e15;
    AddGaussian(link.noiseRandom,
                std::min(noiseVariance + distortion, MAX_NOISE_VARIANCE),
                entries);
}

double
Phy::ReceiveSrs(PhyLink& link, uint32_t antennaCount, ComplexMatrix& sounding)
{
    const PackedChannel& channel =
        m_medium->GetLinks().GetPackedChannel(link.id, Direction::UPLINK);
    const auto channelSampleCount = static_cast<uint32_t>(channel.cols());

    // Each RBG or each precoder needs one sample, whichever is narrower.
    const uint32_t frequencySampleCount = link.prgCount > link.subbandCount
                                              ? std::max(link.precoderCount, m_format.rbgCount)
                                              : channelSampleCount;
    const Complex drift = AdvancePhaseDrift(link);
    sounding.resize(antennaCount * frequencySampleCount, link.txAntennaCount);
    for (uint32_t sample = 0; sample < frequencySampleCount; ++sample)
    {
        const auto [begin, end] =
            MapToFineIndices(sample, frequencySampleCount, channelSampleCount);
        const std::complex<float>* source = channel.col((begin + end) / 2).data();
        for (Index row = sample; row < sounding.rows(); row += frequencySampleCount)
        {
            for (Complex& entry : sounding.row(row))
            {
                ConvertEntries(source++, 1, 1, &entry);
            }
        }
    }
    if (drift != 1.0)
    {
        sounding *= drift;
    }

    // Each antenna sounds the entire band for one of a slot's 14 OFDM symbols, with the P0 and
    // alpha of PUSCH (TS 38.213, clause 7.3.1).
    const double resourceElementCount =
        m_format.resourceElementCount / (14.0 * static_cast<double>(frequencySampleCount));
    const double evm = m_medium->GetLinks().GetRadioState(link.receiver).radio.evm;
    const double distortion = evm > 0 ? evm * evm * sounding.cwiseAbs2().mean() : 0;
    const double noiseVariance = (1 / GetUplinkSnr(link, 1) + distortion) / resourceElementCount;
    AddGaussian(link.noiseRandom, noiseVariance, sounding);
    return noiseVariance;
}

double
Phy::ComputeUplinkPower(const PhyLink& link, double bandFraction, double powerBudget) const
{
    // The transmit power is spread over at least one resource block.
    const LinkTable& links = m_medium->GetLinks();
    const double maxPower = powerBudget * links.GetRadioState(link.receiver).txPower /
                            std::max(bandFraction, 1.0 / m_format.resourceBlockCount);

    // The path loss of TS 38.213, clause 7.1.1, is the reference signal's power over its RSRP.
    return std::min(maxPower, m_medium->GetControlledPower(links.GetRsrpGain(link.id)));
}

double
Phy::GetUplinkSnr(const PhyLink& link, double bandFraction) const
{
    return link.budget.GetMeanSnr(Direction::UPLINK) * ComputeUplinkPower(link, bandFraction, 1) /
           m_medium->GetLinks().GetRadioState(link.receiver).txPower;
}

double
Phy::SendUplink(const PhyLink& link,
                std::span<const BandPart> frequencyRanges,
                double powerBudget,
                Transmission& transmission)
{
    double bandFraction = 0;
    for (const BandPart& frequencyRange : frequencyRanges)
    {
        bandFraction += frequencyRange.GetWidth();
    }
    const double power = ComputeUplinkPower(link, bandFraction, powerBudget);
    transmission.radio = m_id;
    transmission.direction = Direction::UPLINK;
    transmission.allocations.resize(frequencyRanges.size());
    for (size_t k = 0; k < frequencyRanges.size(); ++k)
    {
        transmission.allocations[k].part = frequencyRanges[k];
        transmission.allocations[k].beams = link.uplinkBeam;
        transmission.allocations[k].forwarded.clear();
        transmission.allocations[k].streams.assign(1, {link.sender, 0, power});
    }
    StartTransmission(transmission);
    return power * bandFraction / GetPower();
}

void
Phy::ReceiveUplink(std::span<const Transmission* const> desiredTransmissions,
                   std::vector<LayerReception>& receptions)
{
    m_medium->ReceiveUplink(desiredTransmissions, m_random, receptions);
}

} // namespace ns3::fddmimo
