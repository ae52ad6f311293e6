// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-statistics-estimator.h"

#include "fdd-angle-grid.h"

#include "ns3/double.h"
#include "ns3/fdd-attributes.h"
#include "ns3/fdd-slot.h"
#include "ns3/fdd-small-products.h"

namespace ns3::fddmimo
{

NS_OBJECT_ENSURE_REGISTERED(StatisticsEstimator);
NS_OBJECT_ENSURE_REGISTERED(IdealStatistics);
NS_OBJECT_ENSURE_REGISTERED(MeasuredStatistics);

namespace
{

constexpr double DEFAULT_WINDOW_LENGTH = 24; ///< Default averaging window, in soundings

/**
 * Maintains running means over the soundings that are decorrelated from the previous one. Without
 * an angle grid, it estimates only the delay eigenmodes.
 */
class SoundingEstimator : public LinkEstimator
{
  public:
    SoundingEstimator(const SoundedLink& link,
                      std::shared_ptr<const AngleGrid> grid,
                      double windowLength)
        : m_link(link),
          m_grid(std::move(grid)),
          m_windowLength(windowLength)
    {
    }

    void Add(const Sounding& sounding) override
    {
        // Counting only decorrelated soundings makes the averaging window a travelled distance,
        // independent of the speed.
        constexpr uint64_t MAX_UPDATE_INTERVAL_SLOTS = 100;
        const auto currentSounding = ViewAsColumn(sounding.rows);
        const bool isDecorrelated =
            m_soundingCount == 0 ||
            std::norm(currentSounding.dot(ViewAsColumn(m_referenceSounding))) <=
                0.5 * ComputePower(currentSounding) *
                    ComputePower(ViewAsColumn(m_referenceSounding));
        if ((!m_grid && m_link.subbands == 1) ||
            (!isDecorrelated && sounding.slot < m_lastUpdateSlot + MAX_UPDATE_INTERVAL_SLOTS))
        {
            return;
        }
        m_lastUpdateSlot = sounding.slot;
        m_referenceSounding = isDecorrelated ? sounding.rows : m_referenceSounding;
        const double weight = 1 / std::min(++m_soundingCount, m_windowLength);
        const auto updateCovariance = [&](ComplexMatrix& mean, const ComplexMatrix& columns) {
            const ComplexMatrix outerProduct = ComputeOuterProduct(columns) / columns.cols();
            mean = weight == 1 ? outerProduct : mean + weight * (outerProduct - mean);
        };
        m_weightSinceEstimate += weight;
        m_noiseVariance += weight * (sounding.noiseVariance - m_noiseVariance);
        m_snapshotCount = std::min(m_snapshotCount + (isDecorrelated ? 1 : 0), m_windowLength);
        m_rowCount = static_cast<double>(sounding.rows.rows());
        if (m_grid)
        {
            updateCovariance(m_windowCovariance, m_grid->ExtractWindows(sounding.rows));
            updateCovariance(
                m_polarisationCovariance,
                sounding.rows.reshaped(Eigen::AutoSize, m_link.layout.polarisationCount).adjoint());
        }
        if (m_link.subbands > 1)
        {
            std::vector<Index> sampleIndices;
            for (uint32_t subband = 0; subband < m_link.subbands; ++subband)
            {
                sampleIndices.push_back(
                    MapToFineIndices(subband, m_link.subbands, sounding.frequencies).begin);
            }
            updateCovariance(m_subbandCovariance,
                             sounding.rows
                                 .reshaped(sounding.frequencies,
                                           Eigen::AutoSize)(sampleIndices, Eigen::indexing::all)
                                 .conjugate());
        }
    }

    LinkStatistics Estimate() override
    {
        // A fit takes more CPU time than many slots, so it is repeated only after new soundings
        // have a total weight of one third.
        if (m_weightSinceEstimate > 0.33)
        {
            m_weightSinceEstimate = 0;
            m_cachedStatistics = {m_grid ? EstimateCovariance() : nullptr,
                                  m_link.subbands > 1 ? EstimateDelayModes() : nullptr};
        }
        return m_cachedStatistics;
    }

  private:
    /**
     * @return The eigenmodes of `sampleCovariance` with the noise subtracted. The eigenvalues have
     *     a floor of `minFraction` times their mean.
     */
    Eigenmodes ComputeDenoisedModes(const ComplexMatrix& sampleCovariance, double minFraction) const
    {
        Eigenmodes modes = ComputeEigenmodes(sampleCovariance);
        const double meanEigenvalue =
            std::max(modes.values.mean() - m_noiseVariance, 0.03 * modes.values.mean()) + 1e-30;
        modes.values = (modes.values.array() - m_noiseVariance).max(minFraction * meanEigenvalue);
        modes.values *= meanEigenvalue / modes.values.mean();
        return modes;
    }

    /**
     * @return A factor of the Kronecker product of the polarisation covariance and the angular
     *     covariance.
     */
    CovarianceFactor EstimateCovariance() const
    {
        // A band has fewer independent channel realisations than frequency samples.
        const double snapshotCount =
            m_snapshotCount * std::sqrt(m_rowCount) * m_link.layout.polarisationCount;
        const ComplexMatrix angleFactor =
            m_grid->ExtrapolateToDownlink(m_windowCovariance, m_noiseVariance, snapshotCount);
        const ComplexMatrix polarisationFactor =
            ComputeDenoisedModes(m_polarisationCovariance, 0.01 + 0.5 / snapshotCount)
                .ComputeFactor();
        auto factor =
            std::make_shared<ComplexMatrix>(polarisationFactor.rows() * angleFactor.rows(),
                                            polarisationFactor.cols() * angleFactor.cols());
        for (Index entry = 0; entry < polarisationFactor.size(); ++entry)
        {
            factor->block(entry % polarisationFactor.rows() * angleFactor.rows(),
                          entry / polarisationFactor.rows() * angleFactor.cols(),
                          angleFactor.rows(),
                          angleFactor.cols()) = polarisationFactor(entry) * angleFactor;
        }
        return factor;
    }

    std::shared_ptr<const Eigenmodes> EstimateDelayModes() const
    {
        // The correlation depends only on the frequency difference, so forward-backward averaging
        // applies.
        auto modes = std::make_shared<Eigenmodes>(ComputeDenoisedModes(
            (m_subbandCovariance + m_subbandCovariance.reverse().conjugate()) / 2,
            0.003));
        modes->values /= modes->values.mean();
        if (m_link.prgsPerSubband > 1)
        {
            // Each eigenmode costs signalling bits, and few paths are much stronger than the floor.
            constexpr Index MIN_MODE_COUNT = 16;
            const Index maxModeCount =
                std::max<Index>(m_link.subbands / m_link.prgsPerSubband, MIN_MODE_COUNT);
            modes->TruncateModes(
                std::min<Index>(maxModeCount, (modes->values.array() > 0.01).count()));
        }
        return modes;
    }

    SoundedLink m_link;
    std::shared_ptr<const AngleGrid> m_grid;
    double m_windowLength;
    ComplexMatrix m_referenceSounding; ///< Latest decorrelated sounding
    uint64_t m_lastUpdateSlot{0};      ///< Slot index of the latest sounding in the means
    double m_soundingCount{0};         ///< Number of soundings added to the means
    double m_snapshotCount{0};         ///< Number of decorrelated soundings in the means
    double m_rowCount{1};              ///< Number of rows of each sounding
    /// Total weight of the soundings added since the latest estimate
    double m_weightSinceEstimate{0};
    double m_noiseVariance{0};              ///< Running mean of the noise variance
    ComplexMatrix m_windowCovariance;       ///< The sample covariance of the grid's windows
    ComplexMatrix m_polarisationCovariance; ///< Sample covariance of the polarisations
    ComplexMatrix m_subbandCovariance;      ///< Sample covariance of the sub-bands
    LinkStatistics m_cachedStatistics;
};

} // namespace

TypeId
StatisticsEstimator::GetTypeId()
{
    static TypeId tid =
        TypeId("ns3::fddmimo::StatisticsEstimator").SetParent<Object>().SetGroupName("FddMimo");
    return tid;
}

bool
StatisticsEstimator::IsIdeal() const
{
    return false;
}

TypeId
IdealStatistics::GetTypeId()
{
    static TypeId tid = TypeId("ns3::fddmimo::IdealStatistics")
                            .SetParent<StatisticsEstimator>()
                            .SetGroupName("FddMimo")
                            .AddConstructor<IdealStatistics>();
    return tid;
}

std::unique_ptr<LinkEstimator>
IdealStatistics::CreateEstimator(const SoundedLink& link)
{
    return std::make_unique<SoundingEstimator>(link, nullptr, DEFAULT_WINDOW_LENGTH);
}

bool
IdealStatistics::IsIdeal() const
{
    return true;
}

TypeId
MeasuredStatistics::GetTypeId()
{
    static TypeId tid =
        TypeId("ns3::fddmimo::MeasuredStatistics")
            .SetParent<StatisticsEstimator>()
            .SetGroupName("FddMimo")
            .AddConstructor<MeasuredStatistics>()
            .AddAttribute(
                "Memory",
                "Number of soundings in the running mean. A sounding is included if its squared "
                "correlation with the last decorrelated one is at most 0.5, or after 100 slots.",
                DoubleValue(DEFAULT_WINDOW_LENGTH),
                Fixed(MakeDoubleAccessor(&MeasuredStatistics::m_windowLength)),
                MakeDoubleChecker<double>(1, 1e4));
    return tid;
}

std::unique_ptr<LinkEstimator>
MeasuredStatistics::CreateEstimator(const SoundedLink& link)
{
    m_grid = m_grid && m_grid->MatchesLink(link) ? m_grid : std::make_shared<AngleGrid>(link);
    return std::make_unique<SoundingEstimator>(link, m_grid, m_windowLength);
}

} // namespace ns3::fddmimo
