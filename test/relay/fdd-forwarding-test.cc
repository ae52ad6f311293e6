// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-radio-fixtures.h"
#include "fdd-test.h"

#include "ns3/fdd-medium.h"
#include "ns3/fdd-relay-donor.h"

namespace ns3::fddmimo::test
{

namespace
{

Suite g_suite("fdd-mimo-forwarding");

/// @return A reception with `sinr` at unit noise power, on `bandFraction` of the band.
LayerReception
MakeReception(double sinr, double bandFraction)
{
    LayerReception layerReception{};
    layerReception.reception.terms = {.signal = sinr, .thermal = 1};
    layerReception.share = bandFraction;
    layerReception.tones = 1;
    return layerReception;
}

FDD_TEST(TwoHopSinrMatchesClosedForms)
{
    // Hasna and Alouini (2003 and 2004): variable and fixed gain.
    Random random(1);
    for (int trial = 0; trial < 100; ++trial)
    {
        const double first = std::exp(12 * random.Uniform() - 4);
        const double second = std::exp(12 * random.Uniform() - 4);
        const double meanInput = 1 + std::exp(12 * random.Uniform() - 4);
        ExpectEqual(ComputeTwoHopSinr({RelayMode::DECODE}, first, second),
                    std::min(first, second),
                    "decode and forward");
        ExpectNear(ComputeTwoHopSinr({}, first, second) * (first + second + 1) / (first * second),
                   1,
                   1e-12,
                   "variable gain");
        ExpectNear(
            ComputeTwoHopSinr({RelayMode::AMPLIFY, RelayGain::FIXED, meanInput}, first, second) *
                (second + meanInput) / (first * second),
            1,
            1e-12,
            "fixed gain");
    }
}

FDD_TEST(MergedReceptionHasMeanRate)
{
    // The rates are 1 bit on three quarters of the block and 5 bits on the rest: 2 bits on average.
    const SinrTerms terms =
        MergeReceptions(std::array{MakeReception(1, 0.3), MakeReception(31, 0.1)});
    ExpectNear(terms.GetSinr(), 3, 1e-12, "effective SINR");
    ExpectNear(terms.signal, 8.5, 1e-12, "mean signal power");
}

FDD_TEST(AmplifiedAllocationPreservesSinrOfEachSample)
{
    constexpr double MEAN_INPUT_POWER = 4;
    const std::array receptions{MakeReception(1, 0.25), MakeReception(9, 0.25)};
    for (const RelayGain gainMode : {RelayGain::VARIABLE, RelayGain::FIXED})
    {
        Transmission::Allocation allocation{{0, 0.5}, {{0, 0, 2}}};
        AmplifyAllocation({RelayMode::AMPLIFY, gainMode, MEAN_INPUT_POWER},
                          receptions,
                          4,
                          allocation);
        ExpectEqual(allocation.forwarded.size(), receptions.size(), "number of samples");
        for (size_t k = 0; k < receptions.size(); ++k)
        {
            const double sinr = receptions[k].reception.terms.signal;
            const auto [relativePower, impairmentFraction] = allocation.GetForwarded(k);
            ExpectNear(1 / impairmentFraction - 1, sinr, 1e-12, "SINR of the output");
            ExpectNear(allocation.streams[0].power * relativePower,
                       gainMode == RelayGain::FIXED ? 2 * (sinr + 1) / MEAN_INPUT_POWER : 2,
                       1e-12,
                       "output power");
        }
    }
}

FDD_TEST(DecodedSymbolIsWrongIfEitherHopHasError)
{
    std::array firstHop{MakeReception(10, 1)};
    firstHop[0].reception.symbolErrors = 20;
    firstHop[0].reception.serTheory = 0.2;
    std::array secondHop{MakeReception(4, 0.5), MakeReception(100, 0.5)};
    for (LayerReception& layerReception : secondHop)
    {
        layerReception.reception.probes = 100;
    }
    secondHop[0].reception.symbolErrors = 50;
    secondHop[0].reception.serTheory = 0.5;
    AddDecodingErrors(firstHop, secondHop);
    ExpectEqual(secondHop[0].reception.terms.GetSinr(), 4, "SINR where the second hop is weaker");
    ExpectEqual(secondHop[1].reception.terms.GetSinr(), 10, "SINR where the first hop is weaker");
    ExpectEqual(secondHop[0].reception.symbolErrors, 60, "errors of two independent hops");
    ExpectEqual(secondHop[1].reception.symbolErrors, 20, "errors of the first hop alone");
    ExpectNear(secondHop[0].reception.serTheory, 1 - 0.8 * 0.5, 1e-12, "closed-form SER");
}

FDD_TEST(DonorPredictsOnlyFromMessagesThatItHasReceived)
{
    constexpr RadioId USER = 7;
    const auto medium = CreateObject<Medium>();
    Phy baseStationPhy(medium, MakeRadio(0, 2), 1);
    const Phy relayPhy(medium, MakeRadio(100, 4), 2);
    const PhyLink link = baseStationPhy.CreateLink(relayPhy, {});
    const RelayControl control;
    const RelayControl::RxEnd relayEnd = control.GetRxEnd();
    RelayDonor donor(baseStationPhy, link, control.GetTxEnd());

    relayEnd.Send(
        RelayStatus{{RelayMode::DECODE}, {.pilotResourceElements = 64}, {{USER, 5, 0.01, 0.03}}});
    ExpectEqual(donor.PredictDownlinkSinr(USER, 100, {}), 0, "SINR before the status is received");
    ExpectEqual(donor.ReceiveStatus().pilotResourceElements, 64, "CSI-RS overhead");
    ExpectEqual(donor.PredictDownlinkSinr(USER, 100, {}), 5, "SINR on the statistical beam");
    ExpectEqual(donor.PredictDownlinkSinr(USER, 100, {{USER, 20}}), 20, "SINR from the CQI");
    ExpectEqual(donor.PredictUplinkSinr(USER, 0.5, 1), 0.02, "uplink SINR at the maximum power");
    ExpectEqual(donor.PredictUplinkSinr(USER, 0.1, 1), 0.03, "uplink SINR with power control");

    // The SRS of 4 antennas at 2 base station antennas matches codebook beam 1.
    const ComplexMatrix beam = MakeRelayBeams(4).col(1);
    donor.SelectUplinkBeam(beam.conjugate().replicate(1, 2), 0);
    ExpectTrue(relayEnd.Receive<UplinkBeamIndication>().value().beam == beam, "indicated beam");
}

FDD_TEST(ControlChannelDeliversEachMessageOnceAndInOrder)
{
    const RelayControl control;
    const RelayControl::RxEnd rxEnd = control.GetRxEnd();
    for (const RadioId user : {1, 2, 3, 4, 5})
    {
        control.GetTxEnd().Send(ForwardingGrant{user, {}});
    }
    const auto isEven = [](const ForwardingGrant& grant) { return grant.user % 2 == 0; };
    ExpectTrue(!rxEnd.Receive<UplinkBeamIndication>(), "another message type is not received");
    ExpectEqual(rxEnd.Receive<ForwardingGrant>(isEven).value().user, 2, "oldest match");
    ExpectEqual(rxEnd.Receive<ForwardingGrant>().value().user, 1, "oldest message");
    ForwardingGrant latest{};
    ExpectTrue(rxEnd.ReceiveLatest(latest) && latest.user == 5, "latest message");
    ExpectTrue(!rxEnd.ReceiveLatest(latest) && latest.user == 5, "no message remains");
}

} // namespace

} // namespace ns3::fddmimo::test
