package veilway

import com.google.i18n.phonenumbers.NumberParseException
import com.google.i18n.phonenumbers.PhoneNumberUtil

/** Distinct numbers in E.164, and the entries that are no full-length numbers. */
public data class Numbers(val numbers: List<String>, val skipped: List<String>)

/** Keeps every number that could be a full one, assigned or not. [region] is such as US. */
public fun normalise(entries: List<String>, region: String): Numbers {
    val (util, home) = PhoneNumberUtil.getInstance() to region.trim().uppercase()
    if (home !in
        util.supportedRegions
    ) {
        throw VeilwayException.InvalidInput("give a region of two letters, such as US or GB")
    }

    // After a pause comes an extension or a PIN.
    fun e164(entry: String) = try {
        val number = util.parse(entry.substringBefore(',').substringBefore(';'), home)
        val isFull = util.isPossibleNumberWithReason(number) == PhoneNumberUtil.ValidationResult.IS_POSSIBLE
        util.format(number, PhoneNumberUtil.PhoneNumberFormat.E164).takeIf { isFull && it.length <= 16 }
    } catch (_: NumberParseException) {
        null
    }

    val found = entries.map(::e164)
    return Numbers(found.filterNotNull().distinct().sorted(), entries.filterIndexed { at, _ -> found[at] == null })
}
