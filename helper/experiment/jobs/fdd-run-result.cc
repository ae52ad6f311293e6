// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-run-result.h"

#include <sstream>
#include <type_traits>

namespace ns3::fddmimo
{

namespace
{

/// Serialises or deserialises values on a stream, so that each type's fields are listed only once.
class Archive
{
  public:
    Archive(std::stringstream& stream, bool isReading)
        : m_stream(stream),
          m_isReading(isReading)
    {
    }

    template <typename... Values>
    void operator()(Values&... values)
    {
        (TransferValue(values), ...);
    }

  private:
    template <typename TrivialType>
    void TransferValue(TrivialType& value)
    {
        static_assert(std::is_trivially_copyable_v<TrivialType>,
                      "the type is not trivially copyable; add a TransferValue() overload that "
                      "lists its fields");
        if (m_isReading)
        {
            m_stream.read(reinterpret_cast<char*>(&value), sizeof value);
        }
        else
        {
            m_stream.write(reinterpret_cast<const char*>(&value), sizeof value);
        }
    }

    template <typename Sequence>
    void TransferSequence(Sequence& items)
    {
        size_t size = items.size();
        TransferValue(size);
        items.resize(size);
        for (auto& item : items)
        {
            TransferValue(item);
        }
    }

    template <typename Item>
    void TransferValue(std::vector<Item>& items)
    {
        TransferSequence(items);
    }

    void TransferValue(std::string& text)
    {
        TransferSequence(text);
    }

    template <typename First, typename Second>
    void TransferValue(std::pair<First, Second>& pair)
    {
        (*this)(pair.first, pair.second);
    }

    void TransferValue(Time& time)
    {
        int64_t timeSteps = time.GetTimeStep();
        TransferValue(timeSteps);
        time = Time(timeSteps);
    }

    void TransferValue(std::optional<Time>& time)
    {
        std::pair presenceAndValue{time.has_value(), time.value_or(Time())};
        TransferValue(presenceAndValue);
        time = presenceAndValue.first ? std::optional(presenceAndValue.second) : std::nullopt;
    }

    // Each structured binding below fails to compile if its type gains a field, so no field is
    // omitted.

    void TransferValue(UserCounters& counters)
    {
        static_assert(sizeof counters == sizeof(ScalarCounters) + sizeof counters.latency);
        auto& [bins, count, sum] = counters.latency;
        std::vector<std::pair<int32_t, uint64_t>> binList(bins.begin(), bins.end());
        (*this)(static_cast<ScalarCounters&>(counters), binList, count, sum);
        bins.insert(binList.begin(), binList.end());
    }

    void TransferValue(IntervalRecord& intervalRecord)
    {
        auto& [slotCount, users, resources] = intervalRecord;
        (*this)(slotCount, users, resources);
    }

    void TransferValue(FileRecord& file)
    {
        auto& [user, interval, arrival, endTime, bytes] = file;
        (*this)(user, interval, arrival, endTime, bytes);
    }

    void TransferValue(RunResult& result)
    {
        auto& [record, outageMessages] = result;
        auto& [slotDuration,
               total,
               intervals,
               dimensions,
               origins,
               files,
               endTime,
               hasOneFilePerUser] = record;
        (*this)(slotDuration,
                total,
                intervals,
                dimensions,
                origins,
                files,
                endTime,
                hasOneFilePerUser,
                outageMessages);
    }

    std::stringstream& m_stream;
    bool m_isReading;
};

} // namespace

std::string
RunResult::Serialize() const
{
    std::stringstream stream;
    // NOLINTNEXTLINE(cppcoreguidelines-pro-type-const-cast): a writing Archive changes no value
    Archive(stream, false)(const_cast<RunResult&>(*this));
    return std::move(stream).str();
}

RunResult
RunResult::Deserialize(const std::string& bytes)
{
    std::stringstream stream(bytes);
    RunResult result;
    Archive(stream, true)(result);
    return result;
}

} // namespace ns3::fddmimo
