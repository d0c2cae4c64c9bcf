package mcp;

import static mcp.ValidationException.expected;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;

/** The checks that decoding and encoding share. Each returns the value that it is given. */
final class Values {
  static final double UNBOUNDED = Double.POSITIVE_INFINITY;

  private Values() {}

  /** Returns a Long, BigInteger or BigDecimal as decoding would, so that equal numbers are equal. */
  static Number normalized(Number value) {
    if (value == null || value instanceof Long || value instanceof BigDecimal) {
      return value;
    }
    if (value instanceof BigInteger big) {
      return big.bitLength() < Long.SIZE ? (Number) big.longValue() : big;
    }
    if (value instanceof Integer || value instanceof Short || value instanceof Byte) {
      return value.longValue();
    }
    try {
      return new BigDecimal(value.toString());
    } catch (NumberFormatException e) {
      throw expected("a finite number");
    }
  }

  static BigDecimal exact(Number value) {
    return value instanceof BigDecimal decimal ? decimal : new BigDecimal(value.toString());
  }

  /** As in JSON Schema, 50.0 is an integer. */
  static boolean isWhole(Number value) {
    return !(normalized(value) instanceof BigDecimal decimal)
        || decimal.scale() <= 0
        || decimal.stripTrailingZeros().scale() <= 0;
  }

  static Number whole(Number value) {
    if (value == null || !isWhole(value)) {
      throw expected("an integer");
    }
    return value;
  }

  static Number between(Number value, double least, double most) {
    if (value != null && value.doubleValue() < least) {
      throw expected("at least " + plain(least));
    }
    if (value != null && value.doubleValue() > most) {
      throw expected("at most " + plain(most));
    }
    return value;
  }

  private static String plain(double bound) {
    return BigDecimal.valueOf(bound).stripTrailingZeros().toPlainString();
  }

  static Number exactNumber(Number value, String constant) {
    if (value == null || exact(normalized(value)).compareTo(new BigDecimal(constant)) != 0) {
      throw expected(constant);
    }
    return value;
  }

  static <T> T exactly(T value, T constant) {
    if (!constant.equals(value)) {
      throw expected(constant instanceof String ? "\"" + constant + "\"" : constant.toString());
    }
    return value;
  }

  static <T> List<T> atMost(List<T> items, int most) {
    if (items != null && items.size() > most) {
      throw expected("at most " + most + " items, not " + items.size());
    }
    return items;
  }

  static <T> T required(String key, T value) {
    if (value == null) {
      throw ValidationException.poorMatch("required, but missing").under(key);
    }
    return value;
  }

  /** Indexes an enum by the strings on the wire. A switch could not hold thousands of them. */
  static <T> Map<String, T> index(T[] constants, Function<T, String> value) {
    return Arrays.stream(constants).collect(Collectors.toMap(value, constant -> constant));
  }

  static <T> T listed(JsonInput in, Map<String, T> index, String description) {
    T constant = index.get(in.string(description));
    if (constant == null) {
      throw expected(description);
    }
    return constant;
  }

  /** Stands for a constant, which has been read and needs no storage. */
  static <T> T after(Object constant, T value) {
    return value;
  }

  /** Adds an entry to a map that is made on first use. */
  static <T> Map<String, T> put(Map<String, T> entries, String key, T value) {
    Map<String, T> target = entries == null ? new LinkedHashMap<>() : entries;
    target.put(key, value);
    return target;
  }
}
