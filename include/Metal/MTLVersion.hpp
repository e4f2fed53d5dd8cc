// The release of metal-cpp whose signatures these headers follow.
#pragma once

#define METALCPP_VERSION_MAJOR 370
#define METALCPP_VERSION_MINOR 63
#define METALCPP_VERSION_PATCH 1

#define METALCPP_SUPPORTS_VERSION(major, minor, patch) \
    (((major) * 1000000 + (minor) * 1000 + (patch)) <= \
     (METALCPP_VERSION_MAJOR * 1000000 + METALCPP_VERSION_MINOR * 1000 + METALCPP_VERSION_PATCH))
