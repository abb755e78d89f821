// The standard library and Thrust around a launch.

#include <sys/time.h>
#include <thrust/complex.h>
#include <thrust/device_vector.h>
#include <thrust/execution_policy.h>
#include <thrust/host_vector.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/reduce.h>
#include <thrust/sort.h>
#include <thrust/transform.h>

#include <algorithm>
#include <chrono>
#include <complex>
#include <cstdint>
#include <fstream>
#include <functional>
#include <iomanip>
#include <iostream>
#include <map>
#include <memory>
#include <numeric>
#include <random>
#include <sstream>
#include <stdexcept>
#include <string>
#include <vector>

using namespace std;

static_assert(alignof(thrust::complex<float>) == 8 && alignof(complex<float>) == 4);

template <class T> __global__ void scale(T *x, thrust::complex<T> factor, uint32_t n) {
    if (threadIdx.x < n) x[threadIdx.x] *= thrust::abs(factor * factor);
}

struct Shape { int rows, columns; };
ostream &operator<<(ostream &out, const Shape &shape) { return out << shape.rows; }

template <class T> void benchmark(const string &name, size_t n) {
    vector<T> values(n), zeros(4, 0), listed = {1, 2};
    mt19937 engine(random_device{}());
    uniform_real_distribution<T> uniform(0, 1);
    generate(values.begin(), values.end(), [&] { return uniform(engine); });
    if (values.empty()) throw runtime_error("no values for " + name + to_string(n));

    thrust::device_vector<T> device = values;
    const auto start = chrono::steady_clock::now();
    scale<<<1, min<size_t>(n, 256)>>>(thrust::raw_pointer_cast(device.data()), {1, 2}, n);
    scale<<<1, max(int(n), 1)>>>(thrust::raw_pointer_cast(&device[0]), {}, device.size());
    const chrono::duration<double, milli> elapsed = chrono::steady_clock::now() - start;

    thrust::sort(thrust::device, device.begin(), device.end(), thrust::greater<T>());
    thrust::transform(device.begin(), device.end(), device.begin(), thrust::negate<T>());
    thrust::host_vector<T> host = device;
    T sum = thrust::reduce(device.begin(), device.end());
    sum -= accumulate(host.begin(), host.end(), T());

    map<string, double> times = {{"none", 0}};
    times[name] = elapsed.count();
    ostringstream text;
    for (const auto &[key, time] : times) text << setw(8) << key << fixed << time << '\n';
    unique_ptr<T[]> copy(new T[n]);
    auto shape = make_shared<Shape>();
    function<void(int)> report = [&](int i) { cout << *shape << copy[i] << sum << endl; };
    report(0);
    ofstream(name + ".txt") << text.str();
}

int main(int, char **argv) {
    timeval now;
    gettimeofday(&now, nullptr);
    benchmark<float>(argv[0], stoi(argv[1]));
}
