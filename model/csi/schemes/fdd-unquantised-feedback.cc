// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-unquantised-feedback.h"

#include "ns3/fdd-pilots.h"
#include "ns3/fdd-workers.h"

namespace ns3::fddmimo
{

NS_OBJECT_ENSURE_REGISTERED(UnquantisedFeedback);

namespace
{

class UnquantisedEncoder : public FeedbackEncoder
{
  public:
    explicit UnquantisedEncoder(const FeedbackContext& context)
        : m_estimator(context, context.statistics->GetModes().ComputeFactor()),
          m_floatEncoder(CreateObjectLocked<PerfectFeedback>()->CreateEncoder(context))
    {
    }

    std::optional<Report> Encode(const PilotObservation& observation) override
    {
        m_estimator.SetNoiseVariance(observation.stamp.noiseVariance);
        m_estimator.ComputeEstimates(observation.pilots[0], m_estimates);
        Eigenmodes modes = ComputeEigenmodes(ComputeOuterProduct(m_estimates) +
                                             m_estimates.cols() *
                                                 ComputeOuterProduct(m_estimator.GetErrorFactor()));
        modes.TruncateModes(1);
        return m_floatEncoder->Encode({SubbandChannels{modes.ComputeFactor().adjoint()}});
    }

  private:
    PilotEstimator m_estimator;
    std::unique_ptr<FeedbackEncoder> m_floatEncoder;
    ComplexMatrix m_estimates;
};

} // namespace

TypeId
UnquantisedFeedback::GetTypeId()
{
    static TypeId tid = TypeId("ns3::fddmimo::UnquantisedFeedback")
                            .SetParent<FeedbackScheme>()
                            .SetGroupName("FddMimo")
                            .AddConstructor<UnquantisedFeedback>();
    return tid;
}

std::unique_ptr<FeedbackEncoder>
UnquantisedFeedback::CreateEncoder(const FeedbackContext& context)
{
    return std::make_unique<UnquantisedEncoder>(context);
}

std::unique_ptr<FeedbackDecoder>
UnquantisedFeedback::CreateDecoder(const FeedbackContext& context)
{
    return CreateObjectLocked<PerfectFeedback>()->CreateDecoder({context.statistics});
}

double
UnquantisedFeedback::GetNominalBits() const
{
    return 256;
}

} // namespace ns3::fddmimo
