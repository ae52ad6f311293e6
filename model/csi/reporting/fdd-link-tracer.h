// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_LINK_TRACER_H
#define FDD_LINK_TRACER_H

#include "ns3/fdd-channel-oracle.h"
#include "ns3/fdd-feedback-scheme.h"
#include "ns3/fdd-layer-extractor.h"
#include "ns3/fdd-link-traces.h"
#include "ns3/fdd-random.h"

#include <deque>

namespace ns3::fddmimo
{

/**
 * Fires the trace sources of the devices at both ends of a link, and measures the accuracy of the
 * link's estimates against the true channel.
 */
class LinkTracer
{
  public:
    /// Identity of the link, and the trace sources to fire.
    struct Settings
    {
        /// Trace sources of the base station and of the user's devices, if any
        std::vector<LinkTraces> devices;
        uint32_t userIndex; ///< Index of the user, in installation order
        uint32_t hop;       ///< Hop index; see ReportRecord::hop
        /// Transmitter's attribute CsiSampling: on average, one in this many uses is traced
        uint32_t csiSamplingInterval;
    };

    /// `seed` initialises the random sampling in TraceUsedCsiAccuracy().
    LinkTracer(Settings settings, const LinkBudget& link, uint64_t seed);

    /**
     * Replace the settings, to attribute the link to another user. The first hop of a shared relay
     * needs this.
     */
    void SetSettings(Settings settings)
    {
        m_settings = std::move(settings);
    }

    /**
     * Fire the trace source Sinr for each of `receptions`, which must remain valid until the phase
     * ends. `commonFields` provides the group and the ages.
     */
    void TraceSinr(const StreamRecord& commonFields,
                   std::span<const LayerReception> receptions) const;

    /// @return Whether a sink is connected to the trace source Sinr.
    bool HasSinrSink() const;

    /// Fire the trace source Block, with the user index filled in.
    void TraceBlock(BlockRecord record) const;

    /// Fire the trace source Report, with the user index and the hop filled in.
    void TraceReport(ReportRecord record) const;

    /**
     * Set the reporter's layer extractor, which converts the true channel into the reference layers
     * for the accuracy metrics.
     */
    void SetLayerExtractor(std::shared_ptr<const LayerExtractor> layerExtractor)
    {
        m_layerExtractor = std::move(layerExtractor);
    }

    /**
     * Fire the trace source Pilots. If `isReported`, store the true channel for
     * TraceReportAccuracy().
     */
    void TracePilots(const ComplexMatrix* ports, const SubbandChannels& pilots, bool isReported);

    /**
     * Trace the accuracy of the report for `pilotTime`, which `decoder` has just decoded. If
     * `decoder` is null, only discard the stored true channel.
     */
    void TraceReportAccuracy(Time pilotTime, FeedbackDecoder* decoder);

    /**
     * Trace the accuracy of `scale` x `estimate`, from which a beam of this slot was computed, if
     * this use is randomly sampled.
     */
    void TraceUsedCsiAccuracy(const ComplexMatrix* ports,
                              const ChannelEstimate& estimate,
                              double scale,
                              Time age);

  private:
    /// @return Whether `hasSink` is true for the trace sources of any device.
    bool HasTraceSink(bool (*hasSink)(const LinkTraces&)) const;

    /// Set `layers` to the layers of the true channel over `ports`.
    void ReadTrueLayers(const ComplexMatrix* ports, SubbandChannels& layers) const;

    /// Fire the trace source Csi with the accuracy of `scale` x `estimate` relative to `channels`.
    void TraceCsiAccuracy(CsiRecord record,
                          const ChannelEstimate& estimate,
                          const SubbandChannels& channels,
                          double scale) const;

    Settings m_settings;                                    ///< Link identity and trace sources
    ChannelOracle m_oracle;                                 ///< Source of the true channel
    std::shared_ptr<const LayerExtractor> m_layerExtractor; ///< Layer extractor of the reporter
    Random m_random; ///< Random stream that samples the uses of estimates
    /// Pilot time and true channel of each in-flight report
    std::deque<std::pair<Time, SubbandChannels>> m_trueChannels;
    SubbandChannels m_channels; ///< Scratch buffer for the layers of the true channel
};

} // namespace ns3::fddmimo

#endif // FDD_LINK_TRACER_H
