// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_RADIO_HELPER_H
#define FDD_RADIO_HELPER_H

#include "ns3/fdd-attributes.h"
#include "ns3/net-device-container.h"
#include "ns3/object-factory.h"
#include "ns3/trace-helper.h"

#include <optional>
#include <string>

namespace ns3::fddmimo
{

class Medium;
struct CellComponents;

/**
 * The settings common to all helpers of the module, and their pcap and ASCII tracing.
 *
 * A setter that takes a type name also takes the type's attributes, as name-value pairs.
 */
class RadioHelper : public PcapHelperForDevice, public AsciiTraceHelperForDevice
{
  public:
    /// Set the type and attributes of the FeedbackScheme.
    template <typename... Attributes>
    void SetFeedback(const std::string& type, const Attributes&... attributes)
    {
        m_feedback = MakeFactory("ns3::fddmimo::FeedbackScheme", type, attributes...);
    }

    /// Set the type and attributes of the StatisticsEstimator.
    template <typename... Attributes>
    void SetStatistics(const std::string& type, const Attributes&... attributes)
    {
        m_statistics = MakeFactory("ns3::fddmimo::StatisticsEstimator", type, attributes...);
    }

    /// Set the type and attributes of the FadingModel.
    template <typename... Attributes>
    void SetFading(const std::string& type, const Attributes&... attributes)
    {
        m_fading = MakeFactory("ns3::fddmimo::FadingModel", type, attributes...);
    }

    /**
     * Set the FadingModel type and one attribute. If `type` is already selected, its other
     * attributes are retained.
     */
    void SetFadingAttribute(const std::string& type,
                            const std::string& name,
                            const AttributeValue& value);

    /**
     * Set the type and attributes of the ns3::PropagationLossModel. The caller must set the model's
     * frequency attribute, if it has one.
     */
    template <typename... Attributes>
    void SetPathLoss(const std::string& type, const Attributes&... attributes)
    {
        m_pathLoss = MakeFactory("ns3::PropagationLossModel", type, attributes...);
    }

    /**
     * Select the Okumura-Hata urban path loss at the medium's frequency, which decreases with
     * antenna height. A changed default of Medium::PathLoss takes precedence.
     */
    void UseHataPathLoss();

    /// Set the type and attributes of the BlockErrorModel.
    template <typename... Attributes>
    void SetErrorModel(const std::string& type, const Attributes&... attributes)
    {
        m_errorModel = MakeFactory("ns3::fddmimo::BlockErrorModel", type, attributes...);
    }

    /// Set an attribute of ReportSettings.
    void SetReportAttribute(const std::string& name, const AttributeValue& value);

    /// Set an attribute of LinkControl.
    void SetLinkControlAttribute(const std::string& name, const AttributeValue& value);

    /// Set an attribute of the Medium.
    void SetMediumAttribute(const std::string& name, const AttributeValue& value);

    /// @return A medium with this helper's attributes, fading and path loss.
    Ptr<Medium> CreateMedium() const;

    /**
     * Install all devices on `medium`, so that they interfere. By default, each Install() creates a
     * new medium.
     */
    void SetMedium(Ptr<Medium> medium);

    /// Fix the ratio of total transmit power to noise at `snrDb` on every link, at any distance.
    void PinSnr(double snrDb);

    /**
     * Assign fixed random streams, starting at `stream`, to `devices` and their media.
     *
     * The media are assigned first, so the channel does not depend on the configured schemes.
     *
     * @return The number of streams assigned.
     */
    static int64_t AssignStreams(const NetDeviceContainer& devices, int64_t stream);

  protected:
    RadioHelper();
    ~RadioHelper() override;

    /**
     * @return A factory of `type`. It throws InvalidSetting unless `type` is a subclass of
     *     `baseType`.
     */
    template <typename... Attributes>
    static ObjectFactory MakeFactory(const std::string& baseType,
                                     const std::string& type,
                                     const Attributes&... attributes)
    {
        CheckType(baseType, type);
        return MakeCheckedFactory(type, attributes...);
    }

    /// @return The medium of SetMedium(), or else a new one.
    Ptr<Medium> GetOrCreateMedium() const;

    /// @return New instances of the components that this class configures, on GetOrCreateMedium().
    CellComponents CreateComponents() const;

    ObjectFactory m_medium;         ///< Factory of the Medium
    ObjectFactory m_feedback;       ///< Factory of the FeedbackScheme
    ObjectFactory m_statistics;     ///< Factory of the StatisticsEstimator
    ObjectFactory m_errorModel;     ///< Factory of the BlockErrorModel
    ObjectFactory m_reportSettings; ///< Factory of the ReportSettings
    ObjectFactory m_linkControl;    ///< Factory of the LinkControl
    std::optional<double> m_snrDb;  ///< SNR in dB set by PinSnr(), if any

  private:
    /**
     * Throw InvalidSetting, listing the valid types, unless `type` is a constructible subclass of
     * `baseType`.
     */
    static void CheckType(const std::string& baseType, const std::string& type);

    void EnablePcapInternal(std::string prefix,
                            Ptr<NetDevice> device,
                            bool promiscuous,
                            bool explicitFilename) override;
    void EnableAsciiInternal(Ptr<OutputStreamWrapper> stream,
                             std::string prefix,
                             Ptr<NetDevice> device,
                             bool explicitFilename) override;

    ObjectFactory m_fading;     ///< Factory of the FadingModel; may be unset
    ObjectFactory m_pathLoss;   ///< Factory of the PropagationLossModel; may be unset
    Ptr<Object> m_sharedMedium; ///< Medium set by SetMedium(), or null
};

} // namespace ns3::fddmimo

#endif // FDD_RADIO_HELPER_H
