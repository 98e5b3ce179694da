# Read after each project() of llama-cpp-python, which forces this option on in the cache; a plain variable wins.
# The library is never loaded, takes much of the compile time, and would bring an HTTP client and OpenSSL.
set(LLAMA_BUILD_COMMON OFF)
