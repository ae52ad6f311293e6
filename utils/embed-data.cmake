# SPDX-License-Identifier: GPL-2.0-only
#
# cmake -DDATA=DIRECTORY -DOUTPUT=FILE -P embed-data.cmake generates the definition of FindEmbeddedFile().

file(GLOB files RELATIVE ${DATA} ${DATA}/*.safetensors ${DATA}/*.csv)
file(WRITE ${OUTPUT} "#include \"ns3/fdd-files.h\"\n\n"
                     "std::string_view ns3::fddmimo::FindEmbeddedFile(std::string_view name)\n{\n"
)
foreach(name ${files})
  file(READ ${DATA}/${name} hex_digits HEX)
  string(REGEX REPLACE "(..)" "0x\\1," bytes "${hex_digits}")
  file(APPEND ${OUTPUT}
       "if (name == \"${name}\")\n{\nstatic const unsigned char BYTES[]{${bytes}};\n"
       "return {reinterpret_cast<const char*>(BYTES), sizeof(BYTES)};\n}\n"
  )
endforeach()
file(APPEND ${OUTPUT} "return {};\n}\n")
