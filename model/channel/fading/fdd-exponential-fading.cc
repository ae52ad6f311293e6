// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-exponential-fading.h"

#include "fdd-ray-sum.h"

#include "ns3/double.h"
#include "ns3/fdd-attributes.h"
#include "ns3/fdd-linear-algebra.h"
#include "ns3/fdd-random.h"
#include "ns3/fdd-require.h"
#include "ns3/fdd-units.h"
#include "ns3/uinteger.h"

namespace ns3::fddmimo
{

NS_OBJECT_ENSURE_REGISTERED(ExponentialFading);

namespace
{

class ExponentialLink : public FadingLink
{
  public:
    ExponentialLink(const LinkSetup& setup, Complex t, uint32_t rayCount, double dopplerHz)
        : m_setup(setup),
          m_dopplerHz(dopplerHz),
          m_covarianceFactor(std::make_shared<ComplexMatrix>(
              ComputeEigenmodes(ExponentialCovariance(setup.array.antennas, t)).ComputeFactor())),
          m_iidChannel(setup.userAntennas, setup.array.antennas)
    {
        for (Index entry = 0; entry < m_iidChannel.size(); ++entry)
        {
            m_raySums.emplace_back(rayCount, DeriveSeed(setup.seed, entry));
        }
    }

    void Evaluate(Time now, SubbandChannels& channels) override
    {
        const FieldPosition position = m_setup.GetFieldPosition(m_dopplerHz, now);
        for (Index entry = 0; entry < m_iidChannel.size(); ++entry)
        {
            m_iidChannel(entry) = m_raySums[entry].EvaluateChannel(position);
        }
        channels.resize(1);
        channels[0] = m_iidChannel.lazyProduct(m_covarianceFactor->adjoint());
    }

    CovarianceFactor GetCovariance() override
    {
        return m_covarianceFactor;
    }

  private:
    LinkSetup m_setup;
    double m_dopplerHz;
    CovarianceFactor m_covarianceFactor;
    ComplexMatrix m_iidChannel;
    std::vector<RaySum> m_raySums;
};

} // namespace

ComplexMatrix
ExponentialCovariance(uint32_t antennaCount, Complex t)
{
    return ComplexMatrix::NullaryExpr(antennaCount, antennaCount, [t](Index u, Index v) {
        const auto lag = static_cast<double>(v - u);
        return std::polar(std::pow(std::abs(t), std::abs(lag)), lag * std::arg(t));
    });
}

Complex
MakeCorrelation(double magnitude, double phaseDeg)
{
    RequireInRange("the correlation |t| (Correlation)", magnitude, 0, 1);
    RequireInRange("the correlation's phase (Phase)", phaseDeg, -360, 360, " degrees");
    return std::polar(magnitude, Radians(phaseDeg));
}

TypeId
ExponentialFading::GetTypeId()
{
    static TypeId tid =
        TypeId("ns3::fddmimo::ExponentialFading")
            .SetParent<FadingModel>()
            .SetGroupName("FddMimo")
            .AddConstructor<ExponentialFading>()
            .AddAttribute("Correlation",
                          "Magnitude |t| of the correlation between adjacent transmit antennas.",
                          DoubleValue(0.6),
                          Live(MakeDoubleAccessor(&ExponentialFading::m_correlation)),
                          MakeDoubleChecker<double>(0, 1))
            .AddAttribute("Phase",
                          "Phase of the correlation coefficient t, in degrees.",
                          DoubleValue(0),
                          Live(MakeDoubleAccessor(&ExponentialFading::m_phaseDeg)),
                          MakeDoubleChecker<double>(-360, 360))
            .AddAttribute("Rays",
                          "Number of rays per pair of transmit and receive antennas.",
                          UintegerValue(64),
                          Live(MakeUintegerAccessor(&ExponentialFading::m_rayCount)),
                          MakeUintegerChecker<uint32_t>(64, 65536))
            .AddAttribute("SurroundingsDoppler",
                          "Maximum Doppler shift from moving scatterers, in Hz. With 0, the "
                          "channel between stationary nodes is constant.",
                          DoubleValue(0),
                          Live(MakeDoubleAccessor(&ExponentialFading::m_environmentDopplerHz)),
                          MakeDoubleChecker<double>(0, 1e5));
    return tid;
}

ArrayCalibration
ExponentialFading::GetCalibration(const AntennaArray& /*array*/) const
{
    return {.scalesWithFrequency = false};
}

bool
ExponentialFading::IsThreadSafe() const
{
    return true;
}

std::unique_ptr<FadingLink>
ExponentialFading::CreateLink(const LinkSetup& setup)
{
    return std::make_unique<ExponentialLink>(setup,
                                             MakeCorrelation(m_correlation, m_phaseDeg),
                                             m_rayCount,
                                             m_environmentDopplerHz);
}

} // namespace ns3::fddmimo
