// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-network-fixtures.h"

#include "ns3/double.h"
#include "ns3/fdd-addressing.h"
#include "ns3/fdd-medium.h"
#include "ns3/fdd-phy.h"
#include "ns3/fdd-relay-cell-scenario.h"
#include "ns3/fdd-repeater.h"
#include "ns3/fdd-units.h"
#include "ns3/fdd-uplink-receiver.h"
#include "ns3/internet-stack-helper.h"
#include "ns3/propagation-loss-model.h"
#include "ns3/uinteger.h"

#include <Eigen/Cholesky>

namespace ns3::fddmimo::test
{
namespace
{

Suite g_suite("fdd-mimo-repeater");

/// @return The relay to which the device `user` is connected.
Ptr<RelayStation>
GetRelay(Ptr<NetDevice> user)
{
    PointerValue relay;
    user->GetAttribute("Relay", relay);
    return relay.Get<RelayStation>();
}

/// @return The channel between two radios at one frequency sample, including the path gain.
ComplexMatrix
GetScaledChannel(LinkTable& links,
                 RadioId txRadio,
                 RadioId rxRadio,
                 size_t sampleIndex,
                 Direction direction = Direction::DOWNLINK)
{
    const LinkTable::LinkGain& link = links.GetLinkGain(txRadio, rxRadio);
    return std::sqrt(link.pathGain) * links.GetChannels(link.id, direction).at(sampleIndex);
}

/// @return h^H R^-1 h, with h = `desiredChannel` and R = `impairment`.
double
ComputeMmseSinr(const ComplexVector& desiredChannel, const ComplexMatrix& impairment)
{
    return desiredChannel.dot(impairment.llt().solve(desiredChannel)).real();
}

/**
 * Reference model of one slot of a medium with one repeater, evaluated per stream from the
 * definitions.
 */
struct ReferenceSlot
{
    static constexpr RadioId REPEATER_ID = 2;
    static constexpr size_t FREQUENCY_SAMPLE_COUNT = 14;

    std::vector<Transmission> transmissions;
    ComplexVector donorBeam; ///< Empty while the repeater is off
    ComplexVector accessBeam;

    /**
     * Call `visit` with the transmitter, the receiver and the power-scaled beam of each stream at
     * frequency sample `sampleIndex`.
     */
    void ForEachStream(
        size_t sampleIndex,
        const std::function<void(RadioId, RadioId, const ComplexVector&)>& visit) const
    {
        const double centreFraction =
            (static_cast<double>(sampleIndex) + 0.5) / FREQUENCY_SAMPLE_COUNT;
        for (const Transmission& transmission : transmissions)
        {
            for (const auto& [frequencyRange, streams, centralBeams, forwardedNoise, prgBeams] :
                 transmission.allocations)
            {
                const double position =
                    (centreFraction - frequencyRange.begin) / frequencyRange.GetWidth();
                const ComplexMatrix& beams =
                    !prgBeams.empty() && position > 0 && position < 1
                        ? prgBeams[static_cast<size_t>(position *
                                                       static_cast<double>(prgBeams.size()))]
                        : centralBeams;
                for (Index j = 0; frequencyRange.begin < centreFraction &&
                                  centreFraction < frequencyRange.end && j < beams.cols();
                     ++j)
                {
                    visit(transmission.radio,
                          streams[j].receiver,
                          std::sqrt(streams[j].power) * beams.col(j));
                }
            }
        }
    }

    /// @return The total input power of the repeater at frequency sample `sampleIndex`, in W.
    double ComputeInputPower(LinkTable& links, size_t sampleIndex) const
    {
        double inputPower = links.GetRadioState(REPEATER_ID).noisePower;
        ForEachStream(sampleIndex, [&](RadioId txRadio, RadioId, const ComplexVector& beam) {
            inputPower += (donorBeam.transpose() *
                           GetScaledChannel(links, txRadio, REPEATER_ID, sampleIndex) * beam)
                              .squaredNorm();
        });
        return inputPower;
    }

    /**
     * @return The SINR of `user`. `gain` and `isolation` are linear. `floorFraction` of the other
     *     cell's interference power is added as white noise.
     */
    double ComputeSinr(LinkTable& links,
                       RadioId user,
                       size_t sampleIndex,
                       double gain,
                       double isolation,
                       double floorFraction) const
    {
        ComplexMatrix impairment =
            links.GetRadioState(user).noisePower * ComplexMatrix::Identity(2, 2);
        const bool isRepeaterOn = donorBeam.size() > 0;
        const ComplexVector repeaterToUser =
            isRepeaterOn ? ComplexVector(std::sqrt(gain) *
                                         GetScaledChannel(links, REPEATER_ID, user, sampleIndex) *
                                         accessBeam)
                         : ComplexVector();
        if (isRepeaterOn)
        {
            // The self-interference echoes sum as a geometric series.
            const double echoPower =
                ComputeInputPower(links, sampleIndex) * (1 / (1 - gain / isolation) - 1);
            impairment += (links.GetRadioState(REPEATER_ID).noisePower + echoPower) *
                          repeaterToUser * repeaterToUser.adjoint();
        }
        RadioId servingRadio = 0;
        ForEachStream(sampleIndex, [&](RadioId txRadio, RadioId rxRadio, const ComplexVector&) {
            servingRadio = rxRadio == user ? txRadio : servingRadio;
        });
        ComplexVector desiredChannel;
        ForEachStream(
            sampleIndex,
            [&](RadioId txRadio, RadioId rxRadio, const ComplexVector& beam) {
                ComplexVector effectiveChannel =
                    GetScaledChannel(links, txRadio, user, sampleIndex) * beam;
                if (txRadio != servingRadio)
                {
                    impairment.diagonal().array() += floorFraction * effectiveChannel.squaredNorm();
                }
                if (isRepeaterOn)
                {
                    effectiveChannel +=
                        repeaterToUser *
                        (donorBeam.transpose() *
                         GetScaledChannel(links, txRadio, REPEATER_ID, sampleIndex) * beam)
                            .value();
                }
                if (rxRadio == user)
                {
                    desiredChannel = effectiveChannel;
                }
                else
                {
                    impairment += effectiveChannel * effectiveChannel.adjoint();
                }
            });
        return ComputeMmseSinr(desiredChannel, impairment);
    }
};

FDD_TEST(RepeaterSinrMatchesReferenceInTwoCells)
{
    CellHelper helper;
    helper.SetFading("ns3::fddmimo::ThreeGppFading",
                     "Subbands",
                     UintegerValue(ReferenceSlot::FREQUENCY_SAMPLE_COUNT / 2));
    helper.SetMediumAttribute("ReferenceSymbols", UintegerValue(0));
    helper.SetMediumAttribute("FrequencySamples", UintegerValue(1));
    helper.SetBaseStationAttribute("Antennas", UintegerValue(8));
    helper.SetUserAttribute("Antennas", UintegerValue(2));
    helper.SetReportAttribute("MaxRank", UintegerValue(1));
    helper.SetRelayAttribute("Mode", StringValue("repeater"));
    helper.SetRelayAttribute("Isolation", DoubleValue(105));
    NodeContainer users;
    for (const Vector& position : {Vector(230, 10, 1.5),
                                   Vector(210, -40, 1.5),
                                   Vector(60, 20, 1.5),
                                   Vector(440, 30, 1.5),
                                   Vector(420, -30, 1.5)})
    {
        users.Add(MakeNode(position));
    }
    helper.AddRelay(MakeNode({170, 0, 10}), users.Get(0));
    const NetDeviceContainer devices =
        helper.InstallNetwork(CreateObject<Node>(),
                              {{MakeNode({0, 0, 25}), 0}, {MakeNode({500, 0, 25}), 180}},
                              users);
    InternetStackHelper().Install(NodeContainer(devices.Get(0)->GetNode(), users));
    InstallTraffic({.loadMbps = 30}, devices, AddressCell(devices, 0), devices.Get(0)->GetNode());

    Medium& medium = *DynamicCast<ServingNetDevice>(devices.Get(0))->GetMedium();
    ReferenceSlot slot;
    double gain = 0;
    std::array<int, 2> checkCounts{};
    int twoCellSlotCount = 0;
    ConnectTrace<uint64_t>(devices.Get(0), "Slot", [&](uint64_t) { slot = {}; });
    ConnectTrace<const Transmission&>(
        &medium,
        "Transmission",
        [&](const Transmission& transmission) { slot.transmissions.push_back(transmission); });
    ConnectTrace<const RepeaterRecord&>(
        GetRelay(devices.Get(1)),
        "Repeat",
        [&](const RepeaterRecord& record) {
            slot.donorBeam = Eigen::Map<const ComplexVector>(record.donorBeam.data(), 4);
            slot.accessBeam = Eigen::Map<const ComplexVector>(record.accessBeam.data(), 4);
            double inputPower = 0;
            for (size_t sampleIndex = 0; sampleIndex < ReferenceSlot::FREQUENCY_SAMPLE_COUNT;
                 ++sampleIndex)
            {
                inputPower += slot.ComputeInputPower(medium.GetLinks(), sampleIndex) /
                              ReferenceSlot::FREQUENCY_SAMPLE_COUNT;
            }
            gain = record.gain;
            const double expectedOutputPower = gain * inputPower / (1 - gain / FromDb(105));
            ExpectNear(record.output / expectedOutputPower,
                       1,
                       1e-9,
                       "output power / expected output power");
            ExpectNear(std::max(expectedOutputPower / FromDbm(30), gain / FromDb(90)),
                       1,
                       1e-9,
                       "the repeater operates at its output power limit or its gain limit");
            twoCellSlotCount += slot.transmissions.size() == 2 ? 1 : 0;
        });
    ConnectTrace<const StreamRecord&>(devices.Get(0), "Sinr", [&](const StreamRecord& record) {
        const bool isRepeaterOn = slot.donorBeam.size() > 0;
        ExpectTrue(isRepeaterOn || record.user != 0,
                   "the repeater is on when its user is scheduled");
        ++checkCounts.at(isRepeaterOn ? 1 : 0);

        const auto computeSinrDb = [&](double floorFraction) {
            return ToDb(slot.ComputeSinr(medium.GetLinks(),
                                         3 + record.user,
                                         record.subband,
                                         gain,
                                         FromDb(105),
                                         floorFraction));
        };
        ExpectWithin(ToDb(record.reception.terms.GetSinr()),
                     computeSinrDb(MAX_INTERFERENCE_FLOOR) - 1e-3,
                     computeSinrDb(0) + 1e-3,
                     Concatenate("SINR of user ", record.user, " in dB"));
    });
    RunFor(MilliSeconds(300));
    ExpectTrue(checkCounts[0] > 100 && checkCounts[1] > 1000 && twoCellSlotCount > 50,
               Concatenate(checkCounts[0],
                           " checks with the repeater off, ",
                           checkCounts[1],
                           " with the repeater on, ",
                           twoCellSlotCount,
                           " slots in which both cells transmit"));
}

FDD_TEST(SingleAntennaRepeaterMatchesClosedFormWithoutDirectPath)
{
    // A repeater is a variable-gain relay at its output power limit, and a fixed-gain relay at its
    // gain limit.
    for (const double maxGainDb : {200, 70})
    {
        const Ptr<Node> site = MakeNode({0, 0, 25});
        const Ptr<Node> relay = MakeNode({500, 0, 10}, {0, 5, 0});
        const Ptr<Node> user = MakeNode({600, 0, 1.5}, {5, 0, 0});
        const auto lossModel = CreateObject<MatrixPropagationLossModel>();
        lossModel->SetDefaultLoss(400);
        lossModel->SetLoss(site->GetObject<MobilityModel>(),
                           relay->GetObject<MobilityModel>(),
                           110);
        lossModel->SetLoss(relay->GetObject<MobilityModel>(), user->GetObject<MobilityModel>(), 80);
        CellHelper helper;
        helper.SetMediumAttribute("PathLoss", PointerValue(lossModel));
        helper.SetBaseStationAttribute("Antennas", UintegerValue(1));
        helper.SetRelayAttribute("Antennas", UintegerValue(1));
        helper.SetRelayAttribute("Mode", StringValue("repeater"));
        helper.SetRelayAttribute("MaxGain", DoubleValue(maxGainDb));
        helper.SetRelayAttribute("Isolation", DoubleValue(400));
        helper.AddRelay(relay, user);
        const NetDeviceContainer devices = helper.Install(site, user);
        InternetStackHelper().Install(NodeContainer(site, user));
        InstallTraffic({}, devices, AddressCell(devices, 0), site);
        int slotCount = 0;
        ConnectTrace<const StreamRecord&>(devices.Get(0), "Sinr", [&](const StreamRecord& record) {
            LinkTable& links = GetBaseStation(devices)->GetMedium()->GetLinks();
            const double noisePower = FromDbm(-174 + 9) * 20e6;
            const double firstHopSnr =
                FromDbm(43) * GetScaledChannel(links, 0, 1, 0).squaredNorm() / noisePower;
            const double secondHopSnr =
                FromDbm(30) * GetScaledChannel(links, 1, 2, 0).squaredNorm() / noisePower;

            // The output power limit applies to the entire band, and a transport block may occupy
            // only a fraction of it.
            const double gainConstant = maxGainDb > 100
                                            ? record.share * firstHopSnr + 1
                                            : FromDbm(30) / (FromDb(maxGainDb) * noisePower);
            ExpectNear(record.reception.terms.GetSinr() * (secondHopSnr + gainConstant) /
                           (firstHopSnr * secondHopSnr),
                       1,
                       1e-6,
                       "SINR / (g1 g2 / (g2 + c))");
            ++slotCount;
        });
        RunFor(MilliSeconds(200));
        ExpectWithin(slotCount, 180, 200, "slots with a reception (a repeater is full duplex)");
        Simulator::Destroy();
    }
}

FDD_TEST(RepeaterUplinkIncludesBothPathsAndForwardedNoise)
{
    const auto medium = CreateObject<Medium>();
    const auto createRadio = [](const Vector& position, uint32_t antennaCount, double powerDbm) {
        return Radio{MakeNode(position)->GetObject<MobilityModel>(), {antennaCount}, powerDbm, 5};
    };
    Phy baseStation(medium, createRadio({0, 0, 25}, 4, 43), 1);
    const Phy relay(medium, createRadio({300, 0, 10}, 2, 30), 2);
    const Phy user(medium, createRadio({380, 30, 1.5}, 1, 23), 3);
    const TracedCallback<const RepeaterRecord&> trace;
    // The gain limit is low enough that the output power limit does not apply at a fading peak.
    const double maxGain = FromDb(75);
    const double isolation = FromDb(97);
    Repeater repeater(medium, relay.GetId(), {maxGain, isolation}, trace);
    PhyLink link = baseStation.CreateLink(user, {});
    repeater.AddUser(link);

    LinkTable& links = medium->GetLinks();
    const double power = 0.01;
    const Transmission transmission{user.GetId(),
                                    {{{0, 1}, {{baseStation.GetId(), 0, power}}}},
                                    Direction::UPLINK};
    BandOccupancy band;
    band.BeginSlot(medium->GetFormat().rbgCount);
    ExpectEqual(repeater.GetUplinkGain(band),
                0,
                "uplink gain while the repeater's user does not transmit");
    band.AddTransmission(transmission);
    Random random;
    std::vector<LayerReception> receptions;
    UplinkReceiver(links, band, medium->GetRepeaters(), medium->GetFormat())
        .ReceiveTransmissions(band.GetTransmissions(), 0, random, receptions);

    const double gain = repeater.GetUplinkGain(band);
    const RepeaterBeams& beams = repeater.GetBeams();
    const ComplexVector repeaterToBaseStation =
        std::sqrt(gain) * GetScaledChannel(links, 0, 1, 0, Direction::UPLINK).transpose() *
        beams.donorBeam;
    const Complex userToRepeater =
        (GetScaledChannel(links, 1, 2, 0, Direction::UPLINK) * beams.accessBeam).value();
    const ComplexVector combinedChannel =
        GetScaledChannel(links, 0, 2, 0, Direction::UPLINK).transpose() +
        repeaterToBaseStation * userToRepeater;
    const double noisePower = links.GetRadioState(0).noisePower;
    const double forwardedNoise = noisePower + (noisePower + power * std::norm(userToRepeater)) *
                                                   (1 / (1 - gain / isolation) - 1);
    ExpectEqual(gain, maxGain, "uplink gain");
    ExpectNear(receptions.at(0).reception.terms.GetSinr() /
                   ComputeMmseSinr(std::sqrt(power) * combinedChannel,
                                   noisePower * ComplexMatrix::Identity(4, 4) +
                                       forwardedNoise * repeaterToBaseStation *
                                           repeaterToBaseStation.adjoint()),
               1,
               1e-6,
               "SINR / reference SINR");
    const ComplexVector srsChannel = std::sqrt(links.GetPathGain(link.id)) *
                                     links.GetChannels(link.id, Direction::UPLINK)[0].transpose();
    ExpectNear((srsChannel - combinedChannel).norm() / combinedChannel.norm(),
               0,
               1e-9,
               "relative deviation of the SRS channel from the sum of both paths");
}

} // namespace
} // namespace ns3::fddmimo::test
