// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-files.h"

#include "fdd-require.h"

#include <cstdio>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <unistd.h>

namespace ns3::fddmimo
{

std::string
ReadFile(const std::string& path, uint64_t maxBytes)
{
    std::error_code error;
    const uint64_t fileSize = std::filesystem::file_size(path, error);
    Require(!error, "'", path, "' cannot be read: ", error.message());
    Require(fileSize <= maxBytes,
            "'",
            path,
            "' has ",
            fileSize,
            " bytes, but the limit is ",
            maxBytes >> 20,
            " MiB");
    std::string bytes(fileSize, '\0');
    const bool isRead = !std::ifstream(path, std::ios::binary)
                             .read(bytes.data(), static_cast<std::streamsize>(fileSize))
                             .fail();
    Require(isRead, "'", path, "' cannot be read: ", std::strerror(errno));
    return bytes;
}

void
WriteFile(const std::string& path, std::initializer_list<std::string_view> chunks)
{
    // Resolve symbolic links and reject devices, because rename() would replace them instead of
    // writing to them.
    std::error_code error;
    const std::string targetPath = std::filesystem::weakly_canonical(path, error);
    const auto status = std::filesystem::status(targetPath, error);
    Require(!std::filesystem::exists(status) || std::filesystem::is_regular_file(status),
            "'",
            path,
            "' cannot be written: it is not a regular file");

    const std::string temporaryPath = Concatenate(targetPath, ".", getpid(), ".part");
    std::FILE* file = std::fopen(temporaryPath.c_str(), "wb");
    Require(file != nullptr, "'", path, "' cannot be written: ", std::strerror(errno));
    bool isWritten = true;
    for (const std::string_view chunk : chunks)
    {
        isWritten = isWritten && std::fwrite(chunk.data(), 1, chunk.size(), file) == chunk.size();
    }
    isWritten = isWritten && std::fflush(file) == 0 && fsync(fileno(file)) == 0;
    isWritten = std::fclose(file) == 0 && isWritten &&
                std::rename(temporaryPath.c_str(), targetPath.c_str()) == 0;
    if (!isWritten)
    {
        const std::string errorMessage = std::strerror(errno);
        std::filesystem::remove(temporaryPath, error);
        ThrowInvalidSetting("'", path, "' cannot be written: ", errorMessage);
    }
}

} // namespace ns3::fddmimo
