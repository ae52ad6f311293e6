// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_MEMO_H
#define FDD_MEMO_H

#include <map>
#include <memory>
#include <mutex>
#include <vector>

namespace ns3::fddmimo
{

/// Thread-safe cache for the results of an expensive pure function of numeric arguments.
template <typename Result>
class Memo
{
  public:
    /// @return The cached result for `key`. On a cache miss, `compute` is called to create it.
    template <typename Compute>
    std::shared_ptr<const Result> Get(const std::vector<double>& key, const Compute& compute)
    {
        const std::scoped_lock lock(m_mutex);
        if (const auto cacheIt = m_results.find(key); cacheIt != m_results.end())
        {
            return cacheIt->second;
        }
        if (m_results.size() >= MAX_CACHE_SIZE)
        {
            std::erase_if(m_results,
                          [](const auto& entry) { return entry.second.use_count() == 1; });
        }
        std::shared_ptr<const Result> result = std::make_shared<Result>(compute());
        return m_results[key] = result;
    }

  private:
    /// Entry count at which a cache miss evicts all entries that are not in use
    static constexpr size_t MAX_CACHE_SIZE = 32;

    /// Cached results, by key
    std::map<std::vector<double>, std::shared_ptr<const Result>> m_results;
    std::mutex m_mutex; ///< Protects m_results, which cells on several threads may access
};

} // namespace ns3::fddmimo

#endif // FDD_MEMO_H
