// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-ray-channel.h"

#include "ns3/fdd-small-products.h"
#include "ns3/fdd-units.h"

namespace ns3::fddmimo
{

namespace
{

/**
 * @return For each ray, the mean power at one receive antenna for a unit transmit F_theta and for a
 *     unit transmit F_phi.
 */
Eigen::ArrayX2f
ComputeReceivedPowers(const Rays& rays, const PlanarArray& rxArray)
{
    const ArrayResponse response(rxArray, rays.zoa, rays.aoa);
    const Eigen::ArrayXf thetaPower = response.fieldTheta.square().rowwise().mean();
    const Eigen::ArrayXf phiPower = response.fieldPhi.square().rowwise().mean();
    Eigen::ArrayX2f powers(thetaPower.size(), 2);
    powers << rays.power * (thetaPower + rays.crossPower * phiPower),
        rays.power * (rays.crossPower * thetaPower + phiPower);
    return powers;
}

/**
 * @return The received amplitudes of the two independently fading components of each ray, for each
 *     transmit polarisation: (2 x rays) x polarisations.
 */
Eigen::ArrayXXf
ComputeIndependentComponents(const Rays& rays,
                             const ArrayResponse& txResponse,
                             const PlanarArray& rxArray)
{
    Eigen::ArrayXXf components =
        Eigen::ArrayXXf::Zero(2 * rays.power.size(), txResponse.fieldTheta.cols());
    if (rays.power.size() == 1)
    {
        // The LOS ray has fixed phases (eq. 7.5-29), so its components are the receive
        // polarisations.
        const ArrayResponse rxResponse(rxArray, rays.zoa, rays.aoa);
        for (Index p = 0; p < rxResponse.fieldTheta.cols(); ++p)
        {
            components.row(p) =
                (rxResponse.fieldTheta(0, p) * txResponse.fieldTheta -
                 rxResponse.fieldPhi(0, p) * txResponse.fieldPhi) *
                std::sqrt(rays.power[0] / static_cast<float>(rxResponse.fieldTheta.cols()));
        }
        return components;
    }
    const Eigen::ArrayX2f amplitudes = ComputeReceivedPowers(rays, rxArray).sqrt();
    components << txResponse.fieldTheta.colwise() * amplitudes.col(0),
        txResponse.fieldPhi.colwise() * amplitudes.col(1);
    return components;
}

} // namespace

RayChannel::RayChannel(const Rays& rays,
                       const Eigen::ArrayX4cf& phases,
                       const LinkAntennas& antennas)
    : m_taps(rays.taps),
      m_txRowCount(antennas.txArray.rowCount)
{
    const auto& [txArray, rxArray, offsetsHz] = antennas;
    const Index rayCount = rays.power.size();
    const ArrayResponse txResponse(txArray, rays.zod, rays.aod);
    const ArrayResponse rxResponse(rxArray, rays.zoa, rays.aoa);
    m_departureDirections = txResponse.direction;
    m_arrivalDirections = rxResponse.direction;

    m_columnSteering =
        ComputeSteeringVectors(txResponse.columnPhaseStep, txArray.columnCount).transpose();
    m_rowStepPhasors = ComputeUnitPhasors(txResponse.rowPhaseStep);

    const Eigen::ArrayXXcf rxRowSteering =
        ComputeSteeringVectors(rxResponse.rowPhaseStep, rxArray.rowCount);
    const Eigen::ArrayXXcf rxColumnSteering =
        ComputeSteeringVectors(rxResponse.columnPhaseStep, rxArray.columnCount);
    const Eigen::ArrayXf coPolarAmplitude = rays.power.sqrt();
    const Eigen::ArrayXf crossPolarAmplitude = coPolarAmplitude * rays.crossPower.sqrt();
    m_rayGains.resize(rayCount, rxArray.GetAntennaCount() * txResponse.fieldTheta.cols());
    for (Index u = 0, outputIndex = 0; u < rxArray.GetAntennaCount(); ++u)
    {
        const Index q = u / rxArray.columnCount / rxArray.rowCount;
        const Eigen::ArrayXcf rxPhasors =
            rxRowSteering.col(u / rxArray.columnCount % rxArray.rowCount) *
            rxColumnSteering.col(u % rxArray.columnCount);
        const Eigen::ArrayXcf thetaGains =
            rxPhasors * (coPolarAmplitude * rxResponse.fieldTheta.col(q) * phases.col(0) +
                         crossPolarAmplitude * rxResponse.fieldPhi.col(q) * phases.col(2));
        const Eigen::ArrayXcf phiGains =
            rxPhasors * (crossPolarAmplitude * rxResponse.fieldTheta.col(q) * phases.col(1) +
                         coPolarAmplitude * rxResponse.fieldPhi.col(q) * phases.col(3));
        for (Index p = 0; p < txResponse.fieldTheta.cols(); ++p, ++outputIndex)
        {
            m_rayGains.col(outputIndex) =
                txResponse.fieldTheta.col(p) * thetaGains + txResponse.fieldPhi.col(p) * phiGains;
        }
    }

    const Index tapCount = std::ssize(m_taps);
    Eigen::ArrayXf tapPhases(tapCount * std::ssize(offsetsHz));
    for (Index entry = 0; entry < tapPhases.size(); ++entry)
    {
        const double cycles = -offsetsHz[entry / tapCount] * m_taps[entry % tapCount].delay;
        tapPhases[entry] = static_cast<float>(2 * PI * (cycles - std::floor(cycles)));
    }
    m_tapResponses = ComputeUnitPhasors(tapPhases).reshaped(tapCount, tapPhases.size() / tapCount);
}

void
RayChannel::ComputeMotionPhasors(Complex weight,
                                 const Eigen::Vector3d& txDisplacement,
                                 const Eigen::Vector3d& rxDisplacement,
                                 Eigen::Map<Eigen::ArrayXcf> phasors) const
{
    // Each ray's phase rotation, and thus its Doppler shift, depends on its direction (eq. 7.5-25).
    const Index rayCount = phasors.size();
    thread_local Eigen::ArrayXf scratchBuffer;
    scratchBuffer.resize(std::max(scratchBuffer.size(), 2 * rayCount));
    auto angles = scratchBuffer.head(rayCount);
    auto scratchComponents = scratchBuffer.segment(rayCount, rayCount);
    const double initialCycles = std::arg(weight) / (2 * PI);
    for (Index ray = 0; ray < rayCount; ++ray)
    {
        double cycles = initialCycles;
        for (Index axis = 0; axis < 3; ++axis)
        {
            cycles += rxDisplacement[axis] * m_arrivalDirections(ray, axis) +
                      txDisplacement[axis] * m_departureDirections(ray, axis);
        }
        angles[ray] = static_cast<float>(2 * PI * (cycles - std::rint(cycles)));
    }

    // Use a scratch array: Eigen does not vectorise cos() or sin() into a real or imaginary view.
    const auto amplitude = static_cast<float>(std::abs(weight));
    phasors.real() = scratchComponents = amplitude * angles.cos();
    phasors.imag() = scratchComponents = amplitude * angles.sin();
}

void
RayChannel::AddToChannel(PackedChannel& channel,
                         Complex weight,
                         const Eigen::Vector3d& txDisplacement,
                         const Eigen::Vector3d& rxDisplacement,
                         bool isUninitialised) const
{
    const Index rayCount = m_arrivalDirections.rows();
    const Index tapCount = std::ssize(m_taps);
    const Index outputCount =
        m_rayGains.cols() * m_txRowCount; // Receive antennas x polarisations x rows
    thread_local Eigen::ArrayXcf scratchBuffer;
    scratchBuffer.resize(
        std::max(scratchBuffer.size(),
                 rayCount * (1 + outputCount) + channel.rows() * tapCount + channel.size()));
    Eigen::Map<Eigen::ArrayXcf> phasors(scratchBuffer.data(), rayCount);
    Eigen::Map<Eigen::MatrixXcf> gains(phasors.data() + rayCount, rayCount, outputCount);
    Eigen::Map<Eigen::MatrixXcf> tapChannels(gains.data() + gains.size(), channel.rows(), tapCount);
    Eigen::Map<Eigen::MatrixXcf> frequencyChannels(tapChannels.data() + tapChannels.size(),
                                                   channel.rows(),
                                                   channel.cols());

    ComputeMotionPhasors(weight, txDisplacement, rxDisplacement, phasors);
    for (Index row = 0; row < m_txRowCount; ++row, phasors *= m_rowStepPhasors)
    {
        for (Index column = 0; column < m_rayGains.cols(); ++column)
        {
            gains.col(column * m_txRowCount + row) = m_rayGains.col(column) * phasors;
        }
    }

    // Sum the rays of each tap, and then the taps at each frequency.
    for (Index tap = 0; tap < tapCount; ++tap)
    {
        const Rays::Tap& rayTap = m_taps[tap];
        MultiplyFloats(m_columnSteering.middleCols(rayTap.firstRay, rayTap.rayCount),
                       gains.middleRows(rayTap.firstRay, rayTap.rayCount),
                       Eigen::Map<Eigen::MatrixXcf>(tapChannels.col(tap).data(),
                                                    m_columnSteering.rows(),
                                                    outputCount));
    }
    if (isUninitialised)
    {
        MultiplyFloats(tapChannels, m_tapResponses, channel);
        return;
    }
    MultiplyFloats(tapChannels, m_tapResponses, frequencyChannels);
    channel += frequencyChannels;
}

double
ComputeMeanGain(const Rays& rays, const LinkAntennas& antennas)
{
    const ArrayResponse txResponse(antennas.txArray, rays.zod, rays.aod);
    return ComputeIndependentComponents(rays, txResponse, antennas.rxArray).col(0).square().sum();
}

ComplexMatrix
ComputeCovariance(const Rays& rays, const LinkAntennas& antennas)
{
    const PlanarArray& txArray = antennas.txArray;
    const Index rayCount = rays.power.size();
    const ArrayResponse txResponse(txArray, rays.zod, rays.aod);
    const Eigen::ArrayXXf components =
        ComputeIndependentComponents(rays, txResponse, antennas.rxArray);

    // An entry depends only on the two polarisations and on the row and column lags.
    const Index rowCount = txArray.rowCount;
    const Index columnCount = txArray.columnCount;
    const Eigen::ArrayXXcf rowSteering = ComputeSteeringVectors(txResponse.rowPhaseStep, rowCount);
    const Eigen::ArrayXXcf columnSteering =
        ComputeSteeringVectors(txResponse.columnPhaseStep, columnCount);
    ComplexMatrix covariance(txArray.GetAntennaCount(), txArray.GetAntennaCount());
    for (Index p = 0; p < components.cols(); ++p)
    {
        for (Index q = p; q < components.cols(); ++q)
        {
            const Eigen::ArrayXf products = components.col(p) * components.col(q);
            const Eigen::ArrayXXcf weightedRowSteering =
                rowSteering.colwise() * (products.head(rayCount) + products.tail(rayCount))
                                            .cast<std::complex<float>>()
                                            .eval();
            Eigen::ArrayXXcd lagCorrelations(rowCount, 2 * columnCount - 1);
            for (Index entry = 0; entry < rowCount * columnCount; ++entry)
            {
                const Index r = entry / columnCount;
                const Index c = entry % columnCount;
                lagCorrelations(r, columnCount - 1 + c) =
                    (weightedRowSteering.col(r) * columnSteering.col(c)).sum();
                lagCorrelations(r, columnCount - 1 - c) =
                    (weightedRowSteering.col(r) * columnSteering.col(c).conjugate()).sum();
            }
            const Index blockSize = rowCount * columnCount;
            covariance.block(p * blockSize, q * blockSize, blockSize, blockSize) =
                ComplexMatrix::NullaryExpr(blockSize, blockSize, [&](Index s, Index t) {
                    const Index r = t / columnCount - s / columnCount;
                    const Index c = t % columnCount - s % columnCount;
                    return r >= 0 ? lagCorrelations(r, columnCount - 1 + c)
                                  : std::conj(lagCorrelations(-r, columnCount - 1 - c));
                });
            covariance.block(q * blockSize, p * blockSize, blockSize, blockSize) =
                covariance.block(p * blockSize, q * blockSize, blockSize, blockSize);
        }
    }
    return covariance;
}

} // namespace ns3::fddmimo
