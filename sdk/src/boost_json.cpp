// Boost.JSON's implementation, compiled once, so that a plugin needs only Boost's headers.
#include <boost/json/src.hpp>
