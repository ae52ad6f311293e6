// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_REPORT_SETTINGS_H
#define FDD_REPORT_SETTINGS_H

#include "ns3/fdd-attributes.h"
#include "ns3/nstime.h"
#include "ns3/object.h"

namespace ns3::fddmimo
{

/**
 * Timing, resources and error rates of CSI-RS and CSI reports. Every attribute may change during a
 * run.
 */
class ReportSettings : public Object, public ChangeTracker
{
  public:
    /// @return The type's TypeId.
    static TypeId GetTypeId();

    /// @return The number of resource elements that one CSI-RS port of a cell occupies per period.
    double GetResourceElementsPerPort(uint32_t resourceBlockCount) const
    {
        return pilotSymbols * (resourceBlockCount / 16.0);
    }

    /**
     * @return The noise variance of a pilot of `resourceElementCount` resource elements at the
     *     linear SINR `sinr`; 0 if `isIdeal` or NoiselessPilots is set.
     */
    double GetPilotNoiseVariance(double resourceElementCount, double sinr, bool isIdeal) const;

    Time period;                 ///< Attribute Period
    Time delay;                  ///< Attribute Delay
    double lossRate{0};          ///< Attribute LossRate
    double bitErrorRate{0};      ///< Attribute BitErrorRate
    double estimateTolerance{0}; ///< Attribute EstimateTolerance
    uint32_t pilotSymbols{0};    ///< Attribute PilotSymbols
    uint32_t pilotCount{0};      ///< Attribute Pilots
    uint32_t maxRank{0};         ///< Attribute MaxRank
    bool noiselessPilots{false}; ///< Attribute NoiselessPilots
};

} // namespace ns3::fddmimo

#endif // FDD_REPORT_SETTINGS_H
