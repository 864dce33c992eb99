# Run by `cmake --install`: installs the systemd `unit`, naming the chirpd that is in `bindir`.
get_filename_component(prefix "${CMAKE_INSTALL_PREFIX}/" ABSOLUTE)
cmake_path(ABSOLUTE_PATH bindir BASE_DIRECTORY "${prefix}")
string(REPLACE "%" "%%" program "${bindir}/chirpd")
if(program MATCHES " ")
  set(program "\"${program}\"")
endif()
file(READ "${unit}" text)
string(REPLACE "=/usr/bin/chirpd" "=${program}" text "${text}")

# Installing first makes the folder and enters the file in the manifest.
file(INSTALL "${unit}" DESTINATION "${prefix}/lib/systemd/system")
file(WRITE "$ENV{DESTDIR}${prefix}/lib/systemd/system/chirpd.service" "${text}")
