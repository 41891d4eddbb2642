#pragma once

// The page's files, which the build copies into the library as NUL-terminated text.
extern "C" {
extern const char plenum_report_html[];
extern const char plenum_report_style[];
extern const char plenum_report_script[];
extern const char plenum_report_library[];
}
