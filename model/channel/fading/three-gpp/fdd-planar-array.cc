// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-planar-array.h"

#include "ns3/fdd-units.h"

#include <Eigen/Geometry>

namespace ns3::fddmimo
{

namespace
{

using Eigen::ArrayXf;

constexpr auto TWO_PI = static_cast<float>(2 * PI);
/// Prevents division by zero for a ray parallel to an array axis
constexpr float EPSILON = 1e-6F;

/// @return |atan2(y, x)| within 1e-5, for unit vectors. Eigen 3.4 does not vectorise that function.
ArrayXf
ApproximateAbsAtan2(const ArrayXf& y, const ArrayXf& x)
{
    // The initial estimate is within 0.08 rad, and each Newton iteration cubes the error.
    ArrayXf angle = TWO_PI / 4 * (1 - x / (x.abs() + y.abs() + EPSILON));
    angle += y.abs() * angle.cos() - x * angle.sin();
    return angle + y.abs() * angle.cos() - x * angle.sin();
}

/**
 * @return The normalised array factor of `elementCount` elements in a line, with an increment of
 *     `phase` between adjacent elements.
 */
ArrayXf
ComputeArrayFactor(const ArrayXf& phase, uint32_t elementCount)
{
    ArrayXf sum = ArrayXf::Constant(phase.size(), static_cast<float>(elementCount % 2));
    for (uint32_t k = 0; k < elementCount / 2; ++k)
    {
        sum += 2 * (phase * static_cast<float>((elementCount - 1) / 2.0 - k)).cos();
    }
    return sum / std::sqrt(static_cast<float>(elementCount));
}

} // namespace

Index
PlanarArray::GetAntennaCount() const
{
    return std::ssize(slantAngles) * rowCount * columnCount;
}

ArrayResponse::ArrayResponse(const PlanarArray& array,
                             const ArrayXf& zenith,
                             const ArrayXf& azimuth)
    : direction(zenith.size(), 3),
      fieldTheta(zenith.size(), array.slantAngles.size()),
      fieldPhi(zenith.size(), array.slantAngles.size())
{
    const ArrayXf sinZenith = zenith.sin();
    const ArrayXf sinAzimuth = azimuth.sin();
    const ArrayXf cosAzimuth = azimuth.cos();
    direction << sinZenith * cosAzimuth, sinZenith * sinAzimuth, zenith.cos();

    // The columns of eq. 7.1-2 are the array's local axes: broadside, along a row, and along a
    // column.
    using Rotation = Eigen::AngleAxisd;
    const auto [bearing, downtilt, slant] = array.orientation;
    const Eigen::Matrix3f localAxes =
        (Rotation(bearing, Eigen::Vector3d::UnitZ()) *
         Rotation(downtilt, Eigen::Vector3d::UnitY()) * Rotation(slant, Eigen::Vector3d::UnitX()))
            .toRotationMatrix()
            .cast<float>();
    const auto projectOntoAxis = [&](Index axis) -> ArrayXf {
        return localAxes(0, axis) * direction.col(0) + localAxes(1, axis) * direction.col(1) +
               localAxes(2, axis) * direction.col(2);
    };
    const ArrayXf localY = projectOntoAxis(1);
    const ArrayXf localZ = projectOntoAxis(2);

    // Eq. 7.1-16 and 7.1-17: the rotation psi from the local theta and phi vectors to the global
    // ones.
    ArrayXf cosPsi =
        localAxes(2, 2) * sinZenith -
        direction.col(2) * (localAxes(0, 2) * cosAzimuth + localAxes(1, 2) * sinAzimuth) + EPSILON;
    ArrayXf sinPsi = localAxes(0, 2) * sinAzimuth - localAxes(1, 2) * cosAzimuth;
    const ArrayXf sinLocalZenith = (cosPsi.square() + sinPsi.square()).sqrt().max(EPSILON / 2);

    const auto rowPhaseScale = static_cast<float>(2 * PI * array.elementSpacing[0]);
    const auto columnPhaseScale = static_cast<float>(2 * PI * array.elementSpacing[1]);
    rowPhaseStep = rowPhaseScale * static_cast<float>(array.subarraySize[0]) * localZ;
    columnPhaseStep = columnPhaseScale * static_cast<float>(array.subarraySize[1]) * localY;
    ArrayXf amplitude =
        ComputeArrayFactor(rowPhaseScale *
                               (localZ + static_cast<float>(std::sin(array.electricalTilt))),
                           array.subarraySize[0]) *
        ComputeArrayFactor(columnPhaseScale * localY, array.subarraySize[1]) / sinLocalZenith;
    if (array.isDirectional)
    {
        // Table 7.3-1: 8 dBi gain, 65 degrees beamwidth in both planes, and at most 30 dB
        // attenuation.
        constexpr auto BEAMWIDTH = static_cast<float>(Radians(65));
        const ArrayXf squaredOffsetAngle =
            ApproximateAbsAtan2(localZ, sinLocalZenith).square() +
            ApproximateAbsAtan2(localY / sinLocalZenith, projectOntoAxis(0) / sinLocalZenith)
                .square();
        amplitude *= (static_cast<float>(std::numbers::ln10 / 20) *
                      (8 - (12 / (BEAMWIDTH * BEAMWIDTH) * squaredOffsetAngle).min(30)))
                         .exp();
    }
    for (Index p = 0; p < fieldTheta.cols(); ++p)
    {
        const auto slantPhasor = std::polar(1.0F, static_cast<float>(array.slantAngles[p]));
        fieldTheta.col(p) = amplitude * (slantPhasor.real() * cosPsi - slantPhasor.imag() * sinPsi);
        fieldPhi.col(p) = amplitude * (slantPhasor.real() * sinPsi + slantPhasor.imag() * cosPsi);
    }
}

Eigen::ArrayXXcf
ComputeSteeringVectors(const ArrayXf& phase, Index elementCount)
{
    Eigen::ArrayXXcf steeringVectors(phase.size(), elementCount);
    steeringVectors.col(0) = 1;
    const Eigen::ArrayXcf stepPhasors =
        elementCount > 1 ? ComputeUnitPhasors(phase) : Eigen::ArrayXcf();
    for (Index k = 1; k < elementCount; ++k)
    {
        steeringVectors.col(k) = steeringVectors.col(k - 1) * stepPhasors;
    }
    return steeringVectors;
}

Eigen::ArrayXcf
ComputeUnitPhasors(const ArrayXf& phase)
{
    Eigen::ArrayXcf phasors(phase.size());
    phasors.real() = phase.cos().eval();
    phasors.imag() = phase.sin().eval();
    return phasors;
}

} // namespace ns3::fddmimo
