// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_FILES_H
#define FDD_FILES_H

#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>

namespace ns3::fddmimo
{

/**
 * @return The contents of the file at `path`. Throws InvalidSetting if the file is unreadable or
 *     larger than `maxBytes`.
 */
std::string ReadFile(const std::string& path, uint64_t maxBytes);

/**
 * Write the concatenated `chunks` to `path` atomically: an existing file is replaced only after the
 * write succeeds.
 */
void WriteFile(const std::string& path, std::initializer_list<std::string_view> chunks);

/**
 * @return The contents of file `name` of the module's data directory, which is embedded in the
 *     library, or an empty view if there is no such file.
 */
std::string_view FindEmbeddedFile(std::string_view name);

} // namespace ns3::fddmimo

#endif // FDD_FILES_H
