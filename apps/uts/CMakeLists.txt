plenum_app(plenum-uts SOURCES main.cpp sha1.cpp tree.cpp LIBRARIES Plenum::sched fmt::fmt OpenSSL::Crypto)
target_compile_definitions(plenum-uts PRIVATE OPENSSL_API_COMPAT=0x10100000L)
