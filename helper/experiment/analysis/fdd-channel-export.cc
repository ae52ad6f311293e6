// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-channel-export.h"

#include "ns3/fdd-base-station-net-device.h"
#include "ns3/fdd-port-feedback.h"
#include "ns3/fdd-require.h"
#include "ns3/fdd-rvq-feedback.h"
#include "ns3/pointer.h"
#include "ns3/simulator.h"
#include "ns3/uinteger.h"

namespace ns3::fddmimo
{

namespace
{

void
CheckExportSize(uint64_t sampleCount, const Tensor& sample)
{
    RequireInRange("the total size of the exported samples",
                   0x1p-30 * sizeof(float) * static_cast<double>(sampleCount) *
                       static_cast<double>(sample.values.size()),
                   0,
                   2,
                   " GiB");
}

/// Feedback scheme of minimal cost that receives the same pilots as an ONNX model.
class ExportFeedback : public RvqFeedback
{
  public:
    static TypeId GetTypeId()
    {
        static TypeId tid = TypeId("ns3::fddmimo::ExportFeedback")
                                .SetParent<RvqFeedback>()
                                .AddConstructor<ExportFeedback>()
                                .HideFromDocumentation();
        return tid;
    }

    std::unique_ptr<FeedbackEncoder> CreateEncoder(const FeedbackContext& context) override
    {
        Require(context.layout.has_value(),
                "channel export needs antenna ports, so the outer precoder must be an "
                "IdentityPrecoder");
        portLayout = *context.layout;
        return RvqFeedback::CreateEncoder(context);
    }

    bool HasMemory() const override
    {
        return input != ModelInput::EIGENVECTORS;
    }

    /// @return False, so that users measure from the first slot, as with a PortFeedback.
    bool SharesStatistics() const override
    {
        return false;
    }

    ModelInput input{};     ///< Input type of the ONNX model
    ArrayLayout portLayout; ///< Port layout of the cell; set by CreateEncoder()
};

void
AppendSample(const Tensor& sample, uint64_t sampleCount, Tensor& batch)
{
    if (batch.shape.empty())
    {
        CheckExportSize(sampleCount, sample);
        batch.shape = sample.shape;
        batch.shape[0] = static_cast<int64_t>(sampleCount);
        batch.values.reserve(sampleCount * sample.values.size());
    }
    batch.values.insert(batch.values.end(), sample.values.begin(), sample.values.end());
}

} // namespace

ExportedChannels
ExportChannels(CellScenario scenario,
               uint64_t sampleCount,
               const std::function<void(uint64_t)>& progress,
               const ExportFormat& format)
{
    scenario.cell.SetFeedback(ExportFeedback::GetTypeId().GetName(), "Bits", UintegerValue(1));
    scenario.cell.UseAntennaPorts();
    scenario.traffic = {.loadMbps = 0};

    ExportedChannels exportedChannels;
    uint64_t recordedCount = 0;
    Ptr<ExportFeedback> scheme;
    std::optional<InputFormat> inputFormat;
    const auto recordPilots = [&](const PilotRecord& pilotRecord) {
        if (Simulator::Now() >= scenario.warmUp && recordedCount < sampleCount)
        {
            if (!inputFormat)
            {
                inputFormat.emplace(format.input,
                                    scheme->portLayout,
                                    pilotRecord.pilots.size(),
                                    format.taps);
            }
            AppendSample(inputFormat->ToTensor(ConvertToPortMatrix(pilotRecord.pilots)),
                         sampleCount,
                         exportedChannels.inputs);
            AppendSample(inputFormat->ToTensor(ConvertToPortMatrix(pilotRecord.channels)),
                         sampleCount,
                         exportedChannels.noiselessChannels);
            if (++recordedCount == sampleCount)
            {
                Simulator::Stop();
            }
        }
    };
    scenario.beforeRun = [&](const NetDeviceContainer& devices) {
        PointerValue feedback;
        devices.Get(0)->GetAttribute("Feedback", feedback);
        scheme = feedback.Get<ExportFeedback>();
        scheme->input = format.input;

        devices.Get(0)->TraceConnectWithoutContext(
            "Pilots",
            Callback<void, const PilotRecord&>(recordPilots));
    };
    for (uint64_t repetition = 0, previousCount = 0; previousCount < sampleCount;
         ++repetition, previousCount = recordedCount)
    {
        scenario.Run(repetition);
        Require(recordedCount > previousCount,
                "no pilots are sent in a duration of ",
                scenario.duration.As(Time::MS),
                "; the duration must be at least one report period");
        if (progress)
        {
            progress(recordedCount);
        }
    }
    return exportedChannels;
}

void
CheckExport(const CellScenario& scenario, uint64_t sampleCount, const ExportFormat& format)
{
    CheckExportSize(sampleCount, ExportChannels(scenario, 1, {}, format).inputs);
}

} // namespace ns3::fddmimo
