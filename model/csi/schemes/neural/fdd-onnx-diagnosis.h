// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_ONNX_DIAGNOSIS_H
#define FDD_ONNX_DIAGNOSIS_H

#include "fdd-onnx-codec.h"

namespace ns3::fddmimo
{

/**
 * Evaluates a model on the first channels that it encodes in a run.
 *
 * The baseline uses the same number of bits for the strongest coefficients of the angle-delay
 * image: each needs its position, and 7 bits of amplitude and phase as in eType II. If a model
 * reaches less than 60% of the baseline SGCS, it is evaluated with other input conventions to
 * identify the cause.
 */
class OnnxDiagnosis
{
  public:
    static constexpr size_t CHANNEL_COUNT = 48; ///< Number of channels used for the evaluation

    /**
     * Add a channel (ports x subbands).
     *
     * @return A warning if this channel completes the evaluation and the model's SGCS is too low.
     */
    std::optional<std::string> AddChannel(const OnnxCodec& codec, const ComplexMatrix& channel);

  private:
    /**
     * @return The most likely cause of the low `sgcs` of `codec`, from trials of other conventions.
     */
    std::string FindCause(const OnnxCodec& codec, double sgcs, double baselineSgcs) const;

    std::vector<ComplexMatrix> m_channels; ///< Channels collected for the evaluation
    double m_sgcsSum{0};                   ///< SGCS of the model, summed over the channels
    double m_baselineSgcsSum{0};           ///< SGCS of the baseline, summed over the channels
};

} // namespace ns3::fddmimo

#endif // FDD_ONNX_DIAGNOSIS_H
