// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_JSDM_FLAGS_H
#define FDD_JSDM_FLAGS_H

#include "fdd-scheme-flags.h"

#include "ns3/fdd-geometry.h"
#include "ns3/fdd-result-row.h"

namespace ns3::fddmimo
{

/// The flag values common to the JSDM examples at one point of a sweep.
struct JsdmFlags
{
    /**
     * Add the array and scheme flags. If `includePortSchemes` is true, the help also lists the
     * schemes that need antenna ports.
     */
    static void AddTo(Flags& flags, bool includePortSchemes);

    /// Add the flags that fix the group geometry and the SNR.
    static void AddGeometryTo(Flags& flags);

    /**
     * Parse and validate the JSDM flags of `point`. An unset scheme defaults to that of --preset,
     * or to the paper's if the program has no --preset.
     */
    explicit JsdmFlags(const Point& point);

    /// Throw InvalidSetting if a flag is set that none of `points` uses.
    static void CheckSweep(const std::vector<Point>& points);

    /// Print one warning to standard error if `selector` falls back to the search selector.
    static void NoteFallback(Ptr<Object> selector);

    /**
     * @return Whether a packet-level row uses antenna ports instead of JSDM groups and a dimension
     *     selector.
     */
    bool UsesPorts(const Point& point) const;

    /// Add the columns feedback, bits and selector.
    void Describe(ResultRow& row) const;

    uint32_t antennas;               ///< Value of --antennas
    std::vector<PinnedGroup> groups; ///< Groups from --centres, --spreads and --users
    double snrDb;                    ///< Value of --snr, in dB
    uint32_t feedbackBits;           ///< Value of --bits, or the scheme's Bits attribute
    NamedScheme feedback;            ///< Scheme selected by --feedback
    NamedScheme selector;            ///< Selector from --selector or --dims
};

} // namespace ns3::fddmimo

#endif // FDD_JSDM_FLAGS_H
