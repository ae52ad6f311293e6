// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-channel-file-fixtures.h"
#include "fdd-network-fixtures.h"
#include "fdd-three-gpp-fixtures.h"

#include "ns3/fdd-accuracy.h"
#include "ns3/fdd-file-fading.h"
#include "ns3/fdd-files.h"
#include "ns3/fdd-medium.h"
#include "ns3/fdd-one-ring-fading.h"
#include "ns3/fdd-random-arrays.h"
#include "ns3/fdd-units.h"
#include "ns3/pointer.h"
#include "ns3/uinteger.h"

namespace ns3::fddmimo::test
{

namespace
{

Suite g_suite("fdd-mimo-file-fading");

FDD_TEST(FileFadingInterpolatesPlaneWaveInTimeAndFrequency)
{
    // The array has 2 rows and 4 columns. The file orders the antennas column-major, and the module
    // orders them row-major.
    const auto computePlaneWave =
        [](double user, double row, double column, double seconds, double hertz) {
            return std::polar(1e-5 * (1 + user),
                              0.9 * row + 0.2 * column + 2 * PI * (30 * seconds - 100e-9 * hertz));
        };
    const std::string path = CreateTempDirFilename("wave.npy");
    WriteChannelFile(path, {2, 1, 1, 8, 40, 40}, [&](const Shape& i) {
        return computePlaneWave(i[0],
                                i[3] % 2,
                                i[3] >> 1,
                                4e-3 * i[4],
                                20e6 * ((i[5] + 0.5) / 40 - 0.5));
    });
    const auto fading = CreateObjectWithAttributes<FileFading>("Path",
                                                               StringValue(path),
                                                               "Step",
                                                               TimeValue(MilliSeconds(4)),
                                                               "DualPolarised",
                                                               StringValue("false"));
    const Ptr<PropagationLossModel> loss = fading->Start(2e9, 1);
    const auto baseStation = CreateNodeMobility({});
    for (const int user : {0, 1})
    {
        LinkSetup setup{baseStation, CreateNodeMobility({}), {8}, 1, 2e9, {}};
        setup.offsetsHz = setup.GetFrequencyOffsets(7);
        const double amplitude =
            std::sqrt(FromDb(loss->CalcRxPower(0, baseStation, setup.userEnd)));
        for (const double seconds : {0.0, 0.0013, 0.0707, 0.156})
        {
            SubbandChannels channels;
            fading->CreateLink(setup)->Evaluate(Seconds(seconds), channels);
            ExpectNear(
                std::abs(
                    amplitude * channels.at(5)(0, 6) /
                        computePlaneWave(user, 1, 2, seconds, setup.GetFrequencyOffsets(7)[5]) -
                    1.0),
                0,
                0.02,
                "relative interpolation error");
        }
    }
}

FDD_TEST(RelaysUseLastBaseStationAndUserIndicesOfFile)
{
    // Only the relay reaches the user. All entries of a link are equal, so its beams have the full
    // array gain.
    const std::string path = CreateTempDirFilename("relay.npy");
    WriteChannelFile(path, {2, 2, 2, 8, 120, 1}, [](const Shape& i) {
        return i[0] == i[2] ? 1e-12 : i[0] == 1 ? 1e-6 : 3e-6;
    });
    CellHelper helper;
    helper.SetFading("ns3::fddmimo::FileFading", "Path", StringValue(path));
    helper.SetFeedback("ns3::fddmimo::PerfectFeedback");
    helper.SetMediumAttribute("ReferenceSymbols", UintegerValue(0));
    helper.SetBaseStationAttribute("Antennas", UintegerValue(8));
    helper.SetRelayAttribute("Antennas", UintegerValue(2));
    helper.AddRelay(MakeNode({}));
    const NetDeviceContainer devices = helper.Install(MakeNode({}), MakeNode({}));
    SinrTerms terms;
    ConnectTrace<const StreamRecord&>(devices.Get(1), "Sinr", [&](const StreamRecord& record) {
        terms = record.reception.terms;
    });
    RunFor(MilliSeconds(90));
    devices.Get(0)->Send(Create<Packet>(100), devices.Get(1)->GetAddress(), 1);
    RunFor(MilliSeconds(10));
    const LinkTable& links = GetBaseStation(devices)->GetMedium()->GetLinks();
    const LinkTable::RadioState& relay = links.GetRadioState(1);
    ExpectNear(ToDb(terms.signal / terms.relayed),
               ToDb(8 * 2 * 1e-12 * links.GetRadioState(0).txPower / relay.noisePower),
               0.1,
               "SNR of the first hop");
    ExpectNear(ToDb(terms.signal + terms.relayed),
               ToDb(2 * 9e-12 * relay.txPower),
               0.1,
               "received power of the second hop");
    Simulator::Destroy();

    CellHelper oversubscribedHelper;
    oversubscribedHelper.SetFading("ns3::fddmimo::FileFading", "Path", StringValue(path));
    oversubscribedHelper.SetBaseStationAttribute("Antennas", UintegerValue(8));
    oversubscribedHelper.SetRelayAttribute("Antennas", UintegerValue(2));
    oversubscribedHelper.AddRelay(MakeNode({}));
    oversubscribedHelper.Install(MakeNode({}), NodeContainer(MakeNode({}), MakeNode({})));
    ExpectThrow("each relay counts as one", [] { RunFor(MilliSeconds(10)); });
}

FDD_TEST(UsersSelectStrongestCellByFilePathGain)
{
    const Shape shape{4, 2, 2, 4, 61, 1};
    const std::string path = CreateTempDirFilename("cells.npy");
    WriteChannelFile(path, shape, [](const Shape& i) {
        return std::polar((i[0] == 2) == (i[2] == 1) ? 1e-5 : 1e-7,
                          1.0 * i[3] * i[0] + i[1] + 0.01 * i[4]);
    });
    CellScenario scenario = MakeReplayScenario(path, shape, MilliSeconds(1));
    std::vector<uint32_t> userCounts;
    scenario.beforeRun = [&](const NetDeviceContainer& devices) {
        userCounts.push_back(devices.GetN() - 1);
        Simulator::Schedule(MilliSeconds(30), [this, devices] {
            ExpectNear(ToDb(GetBaseStation(devices)->GetMeanSnr(0)),
                       43 - 100 + 174 - 9 - ToDb(20e6),
                       1e-3,
                       "mean SNR");
        });
    };
    for (const auto& cell : scenario.RunAll())
    {
        ExpectEqual(cell->GetMetrics().outage, 0, "outage fraction");
    }
    ExpectTrue(userCounts == std::vector<uint32_t>{3, 1}, "user count of each cell");
}

FDD_TEST(FileFadingUplinkIsUncorrelatedWithDownlink)
{
    Random random(1);
    const std::string path = CreateTempDirFilename("white.npy");
    WriteChannelFile(path, {1, 1, 1, 16, 200, 1}, [&](const Shape&) { return random.Gaussian(); });
    const auto fading = CreateObjectWithAttributes<FileFading>("Path", StringValue(path));
    fading->Start(2e9, 1);
    LinkSetup setup{CreateNodeMobility({}), CreateNodeMobility({}), {16}, 1, 2e9, {}};
    const auto downlink = fading->CreateLink(setup);
    setup.uplink = true;
    const auto uplink = fading->CreateLink(setup);
    RunningMean sgcs;
    RunningMean power;
    for (int slot = 0; slot < 200; ++slot, RunFor(MilliSeconds(1)))
    {
        sgcs.Add(MeasureAccuracy(EvaluateChannels(*uplink), EvaluateChannels(*downlink)).sgcs);
        power.Add(EvaluateChannels(*uplink)[0].squaredNorm() / 16);
    }
    ExpectNear(sgcs.GetEstimate().mean,
               1.0 / 16,
               TOLERANCE_SIGMAS / 16 / std::sqrt(200),
               "SGCS of independent channels");
    ExpectNear(power.GetEstimate().mean,
               1,
               TOLERANCE_SIGMAS / std::sqrt(16 * 100),
               "mean uplink power");
}

FDD_TEST(FileFadingRejectsInvalidFilesWithCause)
{
    Random random(1);
    const Shape shape{2, 1, 1, 4, 100, 2};
    const std::string path = CreateTempDirFilename("bad.npy");
    WriteChannelFile(path, shape, [&](const Shape&) { return 1e-5 * random.Gaussian(); });
    ExpectThrow("too coarse for its Doppler shift",
                [&] { MakeReplayScenario(path, shape, MilliSeconds(5)).Check(); });
    ExpectThrow("too short", [&] { MakeReplayScenario(path, shape, MicroSeconds(500)).Check(); });
    ExpectThrow("does not fit 8 array antennas",
                [&] { MakeReplayScenario(path, {2, 1, 1, 8}, MilliSeconds(1)).Check(); });
    ExpectThrow("but more are installed",
                [&] { MakeReplayScenario(path, {3, 1, 1, 4}, MilliSeconds(1)).Check(); });
    const std::string corruptPath = CreateTempDirFilename("nan.npy");
    WriteChannelFile(corruptPath, shape, [](const Shape& i) {
        return i == Shape{1, 0, 0, 3, 99, 1} ? std::nan("") : 1;
    });
    ExpectThrow("not finite between user 1",
                [&] { MakeReplayScenario(corruptPath, shape, MilliSeconds(1)).Check(); });
    WriteFile(corruptPath, {ReadFile(path, 1 << 20).substr(0, 1000)});
    ExpectThrow("is truncated",
                [&] { MakeReplayScenario(corruptPath, shape, MilliSeconds(1)).Check(); });
}

/// One-ring fading with an injected fault: a scaled channel, or a scaled or conjugated covariance.
class FaultyFading : public OneRingFading
{
  public:
    std::unique_ptr<FadingLink> CreateLink(const LinkSetup& setup) override
    {
        return std::make_unique<FaultyLink>(OneRingFading::CreateLink(setup), *this);
    }

    double channelScale{1};
    double covarianceScale{1};
    bool isConjugated{false};

  private:
    struct FaultyLink : FadingLink
    {
        FaultyLink(std::unique_ptr<FadingLink> validLink, const FaultyFading& faultyModel)
            : innerLink(std::move(validLink)),
              model(faultyModel)
        {
        }

        void Evaluate(Time now, SubbandChannels& channels) override
        {
            innerLink->Evaluate(now, channels);
            channels[0] *= model.channelScale;
        }

        CovarianceFactor GetCovariance() override
        {
            const ComplexMatrix factor = *innerLink->GetCovariance() * model.covarianceScale;
            return std::make_shared<ComplexMatrix>(model.isConjugated ? factor.conjugate()
                                                                      : factor);
        }

        std::unique_ptr<FadingLink> innerLink;
        const FaultyFading& model;
    };
};

FDD_TEST(CheckReportsFaultsInCustomFadingModel)
{
    for (const auto& [channelScale, covarianceScale, message] :
         {std::tuple{1e-5, 1e-5, "path loss belongs"},
          {1e-5, 1, "path loss belongs"},
          {1, 1, "when conjugated"}})
    {
        const auto fading = CreateObject<FaultyFading>();
        fading->channelScale = channelScale;
        fading->covarianceScale = covarianceScale;
        fading->isConjugated = channelScale == 1;
        CellScenario scenario;
        scenario.cell.SetMediumAttribute("Fading", PointerValue(fading));
        scenario.cell.SetStatistics("ns3::fddmimo::IdealStatistics");
        ExpectThrow(message, [&] { scenario.Check(); });
    }
}

} // namespace

} // namespace ns3::fddmimo::test
