// SPDX-License-Identifier: GPL-2.0-only

// A custom feedback scheme, compared with RVQ. This file builds unchanged in scratch/.

#include "ns3/fdd-cell-flags.h"
#include "ns3/fdd-cell-scenario.h"
#include "ns3/fdd-feedback-scheme.h"
#include "ns3/fdd-require.h"
#include "ns3/uinteger.h"

using namespace ns3;
using namespace ns3::fddmimo;

namespace
{

/// Reports the index of the strongest pilot beam, with its gain as the channel quality.
class BestBeamEncoder : public FeedbackEncoder
{
  public:
    BestBeamEncoder(uint32_t bits, double referenceGain)
        : m_bits(bits),
          m_referenceGain(referenceGain)
    {
    }

    std::optional<Report> Encode(const PilotObservation& observation) override
    {
        const RealVector powers = observation.pilots[0].colwise().squaredNorm();
        Index beamIndex = 0;
        const double gain =
            powers.head(std::min(powers.size(), Index{1} << m_bits)).maxCoeff(&beamIndex);
        Report report{.quality = QuantiseGain(gain / m_referenceGain)};
        report.bits.Append(beamIndex, m_bits);
        return report;
    }

  private:
    uint32_t m_bits;
    double m_referenceGain;
};

class BestBeamDecoder : public FeedbackDecoder
{
  public:
    BestBeamDecoder(Index portCount, double referenceGain)
        : m_referenceGain(referenceGain),
          m_estimate{{ComplexMatrix(1, portCount)},
                     1 - 1 / std::sqrt(static_cast<double>(portCount))}
    {
    }

    void Decode(const Report& report, const ReportStamp& /*stamp*/) override
    {
        // Bit errors can put the index out of range.
        ComplexMatrix& channel = m_estimate.channels[0];
        const auto beamIndex = static_cast<Index>(report.bits.Read(0, report.bits.GetSize()));
        channel.setZero()(beamIndex % channel.size()) =
            std::sqrt(m_referenceGain * DequantiseGain(report.quality));
    }

    const ChannelEstimate& GetEstimate(Time /*time*/) override
    {
        return m_estimate;
    }

  private:
    double m_referenceGain;
    ChannelEstimate m_estimate;
};

class BestBeamFeedback : public FeedbackScheme
{
  public:
    static TypeId GetTypeId()
    {
        static TypeId tid = TypeId("BestBeamFeedback")
                                .SetParent<FeedbackScheme>()
                                .AddConstructor<BestBeamFeedback>()
                                .AddAttribute("Bits",
                                              "Size of the beam index, in bits.",
                                              UintegerValue(4),
                                              MakeUintegerAccessor(&BestBeamFeedback::m_bits),
                                              MakeUintegerChecker<uint32_t>(1, 16));
        return tid;
    }

    std::unique_ptr<FeedbackEncoder> CreateEncoder(const FeedbackContext& context) override
    {
        return std::make_unique<BestBeamEncoder>(m_bits, ComputeReferenceGain(context));
    }

    std::unique_ptr<FeedbackDecoder> CreateDecoder(const FeedbackContext& context) override
    {
        return std::make_unique<BestBeamDecoder>(context.statistics->GetPorts(),
                                                 ComputeReferenceGain(context));
    }

    double GetNominalBits() const override
    {
        return m_bits;
    }

  private:
    /**
     * @return The gain that normalises the quality. The encoder and the decoder derive it from the
     *     same statistics.
     */
    static double ComputeReferenceGain(const FeedbackContext& context)
    {
        return 2 * context.statistics->GetModes().values[0];
    }

    uint32_t m_bits{0};
};

NS_OBJECT_ENSURE_REGISTERED(BestBeamFeedback);

PacketExperiment
CreateExperiment(const Point& point)
{
    const PacketFlags flags(point);
    const RadioFlags radio(point);
    const std::string name = point.GetWord("feedback", {"best-beam", "rvq", "genie"});
    const auto scenario = std::make_shared<CellScenario>();
    if (flags.preset == "paper")
    {
        scenario->cell.UsePaperPreset();
    }
    std::optional<double> bits;
    if (name == "genie")
    {
        scenario->cell.SetFeedback("ns3::fddmimo::GenieFeedback");
    }
    else
    {
        const std::string type = name == "rvq" ? "ns3::fddmimo::RvqFeedback" : "BestBeamFeedback";
        const uint64_t bitCount = ReadBits(point, type, 16);
        scenario->cell.SetFeedback(type, "Bits", UintegerValue(bitCount));
        bits = bitCount;
    }
    radio.ConfigureHelper(scenario->cell);
    flags.Configure(scenario->cell);
    if (radio.txPowerDbm)
    {
        scenario->snrDb.reset();
    }
    ResultRow row;
    radio.AddColumns(row.SettingWord("preset", flags.preset)
                         .SettingWord("feedback", name)
                         .Setting("bits", bits));
    return {flags, scenario, row};
}

} // namespace

int
main(int argc, char* argv[])
{
    return RunProgram([&] {
        Flags flags(__FILE__,
                    "Simulates the paper's cell with a custom strongest-beam feedback scheme, and "
                    "with RVQ.");
        PacketFlags::AddTo(flags, {});
        RadioFlags::AddTo(flags);
        flags.AddSweep("feedback", "CSI feedback scheme: best-beam, rvq or genie", "best-beam,rvq");
        flags.AddSweep("bits", "CSI report size, in bits, excluding the 4 quality bits", "4");
        Results::AddFlags(flags);
        RaiseTcpDefaults();
        RunPacketSweep("fdd-mimo-custom-feedback", flags.Parse(argc, argv), CreateExperiment);
    });
}
