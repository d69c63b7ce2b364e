package shop.core

import shop.needle

const val LIMIT = 10
internal var count: Int = 0
typealias Lines = List<String>

/** A cart, with a needle. */
@Entity("needle")
open class Cart<T>(private val size: Int, plain: String = "") : Base(size), Sized by other {
    val total: Int
        get() = size

    constructor(name: String) : this(0) {
        val local = "needle"
    }

    /** Adds. */
    @Throws(Full::class)
    protected fun add(line: T, vararg rest: String): Boolean {
        fun helper() = "${needle.size}"
        println("a $needle")
        println("""a $needle""")
        return "\$needle" == "a needle"
    }

    companion object {
        fun empty() = Cart<Int>(0)
    }
}

interface Sized {
    fun size(): Int
}

enum class Color(val code: Int) {
    RED(1),
    GREEN(2),
}

object Registry : Sized

@Target(CLASS) annotation class Marker

@Service
@Named("needle", needle)
class Till {}

class Store
@Inject
internal constructor(val name: String) {
    fun price() = $$"$1"
}

private fun String.`shout it`(times: Int) = this
