#pragma once

#define PD_VERSION "0.2.0"
