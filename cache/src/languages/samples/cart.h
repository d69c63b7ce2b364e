#pragma once
#include "needle.h"

#ifdef __cplusplus
extern "C" {
#endif
void shop_start(void);
int shop_stop OF((int code));
#ifdef __cplusplus
}
#endif

namespace shop::core {

using Id = unsigned long;
constexpr int kLimit = 10;

/// A cart, with a needle.
template <typename T>
class SHOP_EXPORT Cart final : public Base<T>, private Sized {
    Q_OBJECT
    int hidden_;

public:
    explicit Cart(int size = 0) : size_(size) {}
    virtual ~Cart();

    /// Adds.
    [[nodiscard]] bool add(const T& line, int) const LOCKS_EXCLUDED(mutex_);
    template <class F> void each(F&& visit) { auto local = needle(R"(needle)"); }
    Cart& operator=(const Cart&) = delete;
    operator bool() const;
    friend bool same(Cart a, Cart b) { return true; }
    friend void elsewhere();

protected:
    enum class Color : char { Red, Green };
    struct Line {
        int count = 1;
    };
    static const int kMax = 9;
    int size_ GUARDED_BY(mutex_);
    DISALLOW_COPY(Cart);
};

template <typename T>
bool Cart<T>::add(const T& line, int) const {
    return true;
}

template <typename T>
concept Priced = requires(T it) { it.price(); };

namespace {
int helper(char buffer[8]) { return 0; }
}

}  // namespace shop::core
