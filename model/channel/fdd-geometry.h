// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_GEOMETRY_H
#define FDD_GEOMETRY_H

#include <cstdint>

namespace ns3::fddmimo
{

/// A uniform linear array in the horizontal plane.
struct AntennaArray
{
    uint32_t antennas{1}; ///< Number of antenna elements
    double spacing{0.5};  ///< Distance between adjacent elements, in wavelengths
    double bearing{0};    ///< Azimuth of the broadside, anticlockwise from the x axis, in rad

    /// Throw InvalidSetting if the antenna count, spacing or bearing is out of range.
    void Validate() const;

    /// @return Whether all fields are equal.
    bool operator==(const AntennaArray&) const = default;
};

/// A grid of antennas or ports, indexed by polarisation, then row, then column.
struct ArrayLayout
{
    uint32_t columnCount{1}; ///< Number of columns per polarisation
    uint32_t rowCount{1};    ///< Number of rows per polarisation
    /**
     * 2 for a dual-polarised array or for a single-polarised array split into two virtual
     * polarisations; otherwise 1
     */
    uint32_t polarisationCount{1};

    /// The axis along which a single-polarised array is split into two virtual polarisations.
    enum SplitAxis : uint8_t
    {
        NONE,
        ROWS,
        COLUMNS,
    };

    SplitAxis splitAxis{NONE}; ///< Split axis, set by SplitIntoPolarisations()

    /**
     * Compute the grid layout of an array. Throws InvalidSetting if the antennas do not fill the
     * grid.
     *
     * @param antennaCount Total number of antennas.
     * @param rowCount Number of rows; 0 for the maximum that gives at least twice as many columns.
     * @param isDualPolarised Whether each grid position has two antennas.
     * @param modelName Name of the model that owns these attributes, for the error message.
     * @return The layout.
     */
    static ArrayLayout FromAntennaCount(uint32_t antennaCount,
                                        uint32_t rowCount,
                                        bool isDualPolarised,
                                        const char* modelName);

    /**
     * @return This layout. If it is single-polarised and divides evenly, its two halves are treated
     *     as two virtual polarisations.
     */
    ArrayLayout SplitIntoPolarisations() const;

    /// @return The layout before SplitIntoPolarisations().
    ArrayLayout GetUnsplitLayout() const;

    /// @return The number of antennas or ports.
    uint32_t GetAntennaCount() const;

    /// @return Whether all fields are equal.
    bool operator==(const ArrayLayout&) const = default;
};

/// The calibrated relation between an array's downlink and uplink responses to one direction.
struct ArrayCalibration
{
    /// Whether the phase differences between antennas are proportional to the carrier frequency
    bool scalesWithFrequency{true};
    /// Downlink phase increment between adjacent rows in the array's tilt direction, in rad
    double rowPhaseStep{0};
};

/// The interval of azimuths of a user's scatterers, measured at the array.
struct AngularSector
{
    double centre{0}; ///< Centre angle relative to the broadside, in rad
    double spread{0}; ///< Half-width of the sector, in rad

    /// Throw InvalidSetting if the centre or the spread is out of range.
    void Validate() const;

    /// @return Whether all fields are equal.
    bool operator==(const AngularSector&) const = default;
};

/// The coordinates of a link in its fading field.
struct FieldPosition
{
    double rxX{0};          ///< x coordinate of the user, in wavelengths
    double rxY{0};          ///< y coordinate of the user, in wavelengths
    double rxZ{0};          ///< z coordinate of the user, in wavelengths
    double txX{0};          ///< x coordinate of the array, in wavelengths
    double txY{0};          ///< y coordinate of the array, in wavelengths
    double txZ{0};          ///< z coordinate of the array, in wavelengths
    double dopplerPhase{0}; ///< Doppler shift of moving scatterers multiplied by time, in cycles
};

/// A group of users with one fixed angular sector, independent of their positions.
struct PinnedGroup
{
    double centreDeg{0};   ///< Centre angle relative to the broadside, in degrees
    double spreadDeg{0};   ///< Half-width of the sector, in degrees
    uint32_t userCount{0}; ///< Number of users in the group; may be 0

    /// @return The validated sector, in rad.
    AngularSector GetSector() const;
};

} // namespace ns3::fddmimo

#endif // FDD_GEOMETRY_H
