// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-repeater.h"

#include "fdd-combining.h"
#include "fdd-medium.h"
#include "fdd-phy.h"

#include "ns3/fdd-linear-algebra.h"
#include "ns3/fdd-require.h"
#include "ns3/fdd-small-products.h"
#include "ns3/fdd-units.h"
#include "ns3/simulator.h"

#include <format>
#include <numeric>

namespace ns3::fddmimo
{

namespace
{

/// Add one sweep's `sample` to `filteredPowers`, and increment `sweepCount`.
void
FilterBeamPowers(RealVector& filteredPowers, double& sweepCount, const RealVector& sample)
{
    // Long averaging makes the beams track the angles and not the fading, because each beam change
    // invalidates the users' CSI.
    constexpr double AVERAGING_WINDOW_SWEEPS = 50;
    sweepCount = std::min(sweepCount + 1, AVERAGING_WINDOW_SWEEPS);
    filteredPowers = sweepCount == 1
                         ? sample
                         : RealVector(filteredPowers + (sample - filteredPowers) / sweepCount);
}

/**
 * Set `beamIndex` to the beam with the highest score if it is more than 1 dB better; a beam change
 * invalidates the CSI.
 */
void
SelectBeam(const RealVector& scoresDb, Index& beamIndex)
{
    Index bestIndex = 0;
    beamIndex = scoresDb.maxCoeff(&bestIndex) > scoresDb[beamIndex] + 1 ? bestIndex : beamIndex;
}

RealVector
ConvertToDb(const RealVector& powers)
{
    return powers.unaryExpr([](double power) { return ToDb(power + 1e-300); });
}

} // namespace

Repeater::Repeater(Ptr<Medium> medium,
                   RadioId radio,
                   const Limits& limits,
                   const TracedCallback<const RepeaterRecord&>& trace)
    : m_medium(medium),
      m_links(medium->GetLinks()),
      m_radio(radio),
      m_limits(limits),
      m_trace(trace),
      m_codebook(MakeRelayBeams(m_links.GetRadioState(radio).radio.array.antennas)),
      m_beams(std::make_shared<RepeaterBeams>())
{
    medium->GetRepeaters().push_back(this);
}

Repeater::~Repeater()
{
    std::erase(m_medium->GetRepeaters(), this);
}

void
Repeater::AddUser(PhyLink& link)
{
    if (m_users.empty())
    {
        m_donor = link.sender;
        m_donorLink = m_links.ConnectLink(m_donor, m_radio, {});
        m_donorSweepCount = 0;
    }
    const LinkId accessLink = m_links.ConnectLink(m_radio, link.receiver, {});
    m_users[link.receiver] = {accessLink};
    SweepBeams();
    link.id = m_links.ConnectLink({link.id, m_donorLink, accessLink, m_beams});
    link.budget = {m_links, link.id};
}

void
Repeater::RemoveUser(RadioId user)
{
    m_links.DisconnectLink(m_users.at(user).accessLink);
    m_users.erase(user);
    if (m_users.empty())
    {
        m_links.DisconnectLink(m_donorLink);
    }
}

void
Repeater::UpdateBeams()
{
    if (const double drift = m_links.GetRadioState(m_radio).radio.phaseDriftStdDev; drift != 0)
    {
        Require(false,
                std::format("RelayStation::PhaseDrift is {:g} degrees, but must be 0 for a "
                            "repeater, which converts down and up with one oscillator",
                            drift / Radians(1)));
    }
    if (!m_users.empty() && Simulator::Now() >= m_nextSweepTime)
    {
        SweepBeams();
    }
}

void
Repeater::SweepBeams()
{
    // 20 ms is the default period of NR's SSB beams.
    m_nextSweepTime = Simulator::Now() + MilliSeconds(20);
    RealVector sample = RealVector::Zero(m_codebook.cols());
    const SubbandChannels& donorChannels = m_links.GetChannels(m_donorLink, Direction::DOWNLINK);
    for (const ComplexMatrix& channel : donorChannels)
    {
        sample += m_codebook.transpose().lazyProduct(channel).rowwise().squaredNorm() /
                  static_cast<double>(donorChannels.size());
    }
    FilterBeamPowers(m_donorPowers, m_donorSweepCount, sample);
    SelectBeam(ConvertToDb(m_donorPowers), m_beamIndices[0]);

    // All users share one access beam, so the beam with the highest mean power in dB is selected.
    RealVector scoresDb = RealVector::Zero(m_codebook.cols());
    for (auto& [radio, user] : m_users)
    {
        sample.setZero();
        for (const ComplexMatrix& channel :
             m_links.GetChannels(user.accessLink, Direction::DOWNLINK))
        {
            sample += channel.lazyProduct(m_codebook).colwise().squaredNorm().transpose();
        }
        FilterBeamPowers(user.beamPowers, user.sweepCount, sample);
        scoresDb += ConvertToDb(user.beamPowers) / static_cast<double>(m_users.size());
    }
    SelectBeam(scoresDb, m_beamIndices[1]);

    const double inputPower = m_links.GetRadioState(m_donor).txPower *
                              m_links.GetPathGain(m_donorLink) * m_donorPowers[m_beamIndices[0]];
    *m_beams = {m_codebook.col(m_beamIndices[0]),
                m_codebook.col(m_beamIndices[1]),
                ComputeMaxGain(inputPower + m_links.GetRadioState(m_radio).noisePower)};
}

double
Repeater::ComputeMaxGain(double inputPower) const
{
    // The output is G input (1 + EVM^2) / (1 - G / isolation).
    const LinkTable::RadioState& radioState = m_links.GetRadioState(m_radio);
    const double distortedPower = inputPower * (1 + radioState.radio.evm * radioState.radio.evm);
    return std::min(m_limits.maxGain,
                    1 / (distortedPower / radioState.txPower + 1 / m_limits.isolation));
}

double
Repeater::AddEcho(double noisePower, double inputPower, double gain) const
{
    const double evm = m_links.GetRadioState(m_radio).radio.evm;
    return noisePower +
           inputPower * (gain + evm * evm * m_limits.isolation) / (m_limits.isolation - gain);
}

double
Repeater::GetInputPower() const
{
    return (std::reduce(m_slotState.signalPowers.begin(), m_slotState.signalPowers.end()) +
            std::reduce(m_slotState.noisePowers.begin(), m_slotState.noisePowers.end())) /
           static_cast<double>(m_slotState.noisePowers.size());
}

void
Repeater::ReceiveDownlink(const BandOccupancy& band)
{
    m_slotState.gain = m_slotState.initialOutputPower = 0;
    bool isActive = false;
    for (const Transmission* transmission : band.GetTransmissions())
    {
        for (size_t k = 0; transmission->radio == m_donor && k < transmission->allocations.size();
             ++k)
        {
            isActive = isActive || std::ranges::any_of(transmission->allocations[k].streams,
                                                       [this](const Transmission::Stream& stream) {
                                                           return HasUser(stream.receiver);
                                                       });
        }
    }
    if (!isActive)
    {
        return;
    }
    m_slotState.streamAmplitudes.clear();
    m_slotState.signalPowers.assign(band.GetRbgCount(), 0);
    m_slotState.noisePowers.assign(band.GetRbgCount(), m_links.GetRadioState(m_radio).noisePower);
    for (uint32_t rbg = 0; rbg < band.GetRbgCount(); ++rbg)
    {
        for (const BandOccupancy::Entry& entry : band.GetEntries(rbg))
        {
            ReceiveAllocation(entry, rbg, band.GetRbgCount());
        }
    }
    const double inputPower = GetInputPower();
    m_slotState.gain = ComputeMaxGain(inputPower);
    m_slotState.initialOutputPower =
        m_slotState.gain * AddEcho(inputPower, inputPower, m_slotState.gain);
}

void
Repeater::ReceiveAllocation(const BandOccupancy::Entry& entry, uint32_t rbg, uint32_t rbgCount)
{
    m_slotState.streamAmplitudes.resize(
        std::max<size_t>(m_slotState.streamAmplitudes.size(), entry.allocationIndex + 1));
    const LinkTable::LinkGain& link = m_links.GetLinkGain(entry.transmission->radio, m_radio);
    if (link.isWeakInterferer)
    {
        m_slotState.noisePowers[rbg] += entry.power * link.pathGain * link.meanFadingGain;
        return;
    }
    const std::vector<Transmission::Stream>& streams = entry.allocation->streams;
    const SubbandChannels& channels = m_links.GetChannels(link.id, Direction::DOWNLINK);
    ComplexMatrix& amplitudes = m_slotState.streamAmplitudes[entry.allocationIndex];
    amplitudes.resize(std::ssize(streams), std::ssize(channels));
    const IndexRange sampleRange = MapToFineIndices(rbg, rbgCount, channels.size());
    for (uint32_t frequencySample = sampleRange.begin; frequencySample < sampleRange.end;
         ++frequencySample)
    {
        const ComplexVector row =
            channels[frequencySample].transpose().lazyProduct(m_beams->donorBeam);

        const double frequency = (frequencySample + 0.5) / static_cast<double>(channels.size());
        MultiplyTransposed(entry.allocation->GetBeams(frequency),
                           row,
                           amplitudes.col(frequencySample));
        for (Index j = 0; j < amplitudes.rows(); ++j)
        {
            amplitudes(j, frequencySample) *= std::sqrt(streams[j].power * link.pathGain);
        }
        m_slotState.signalPowers[rbg] +=
            ComputePower(amplitudes.col(frequencySample)) / (sampleRange.end - sampleRange.begin);
    }
}

void
Repeater::UpdateGain(std::span<Repeater* const> repeaters)
{
    if (m_slotState.gain == 0)
    {
        return;
    }
    double otherRepeaterPower = 0;
    for (const Repeater* otherRepeater : repeaters)
    {
        if (otherRepeater != this && otherRepeater->m_slotState.initialOutputPower > 0)
        {
            const LinkTable::LinkGain& link = m_links.GetLinkGain(otherRepeater->m_radio, m_radio);
            otherRepeaterPower +=
                otherRepeater->m_slotState.initialOutputPower * link.pathGain * link.meanFadingGain;
        }
    }
    const double inputPower = GetInputPower() + otherRepeaterPower;
    m_slotState.gain = ComputeMaxGain(inputPower);
    for (size_t rbg = 0; rbg < m_slotState.noisePowers.size(); ++rbg)
    {
        const double noisePower = m_slotState.noisePowers[rbg] + otherRepeaterPower;
        m_slotState.noisePowers[rbg] =
            AddEcho(noisePower, m_slotState.signalPowers[rbg] + noisePower, m_slotState.gain);
    }
    const auto antennaCount = static_cast<size_t>(m_codebook.rows());
    m_trace({m_slotState.gain,
             m_slotState.gain * GetInputPower(),
             {m_beams->donorBeam.data(), antennaCount},
             {m_beams->accessBeam.data(), antennaCount}});
}

void
Repeater::EvaluateUplinkChannels(const BandOccupancy& band) const
{
    if (GetUplinkGain(band) == 0)
    {
        return;
    }
    for (const Transmission* transmission : band.GetTransmissions())
    {
        const LinkTable::LinkGain& link = m_links.GetLinkGain(m_radio, transmission->radio);
        if (!link.isInterferenceOnly)
        {
            m_links.GetPackedChannel(link.id, Direction::UPLINK);
        }
        else if (!link.isWeakInterferer)
        {
            m_links.GetPackedChannel(link.id, Direction::DOWNLINK);
        }
    }
}

double
Repeater::GetUplinkGain(const BandOccupancy& band) const
{
    if (std::ranges::none_of(band.GetTransmissions(), [this](const Transmission* transmission) {
            return HasUser(transmission->radio);
        }))
    {
        return 0;
    }
    // The uplink uses the gain of the downlink pilots, unless its mean input power would then
    // exceed the output limit.
    double inputPower = m_links.GetRadioState(m_radio).noisePower;
    for (const Transmission* transmission : band.GetTransmissions())
    {
        const LinkTable::LinkGain& link = m_links.GetLinkGain(m_radio, transmission->radio);
        const double beamGain =
            HasUser(transmission->radio) ? static_cast<double>(m_codebook.rows()) : 1;
        for (const Transmission::Allocation& allocation : transmission->allocations)
        {
            inputPower += allocation.part.GetWidth() * allocation.streams[0].power * link.pathGain *
                          link.meanFadingGain * beamGain;
        }
    }
    return std::min(m_beams->gain, ComputeMaxGain(inputPower));
}

} // namespace ns3::fddmimo
