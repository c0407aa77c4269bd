// Something to profile: templates, inlining, allocation and deep calls.
#include <algorithm>
#include <map>
#include <regex>
#include <string>
#include <vector>

int main(int argc, char **argv)
{
	std::regex digits("[0-9]*7[0-9]");
	std::map<std::string, std::vector<long>> seen;
	long rounds = argc > 1 ? std::stol(argv[1]) : 0, hits = 0;

	for (long i = 0; i < rounds; i++) {
		auto key = std::to_string(i * 7919 % 100003);
		auto &row = seen[key];

		hits += std::regex_search(key, digits);
		row.push_back(i % 977);
		std::sort(row.begin(), row.end());
	}
	return hits == 0;
}
