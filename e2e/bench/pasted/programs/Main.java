import com.google.gson.*;
import java.io.*;
import java.util.*;

/** Reads and writes JSON with google/gson, and fails at a later character each time. */
public class Main {
  enum Size { SMALL, LARGE }

  static class Order {
    String name;
    Size size;
    int[] counts;
    List<Order> parts;
    Map<String, Double> prices;
    JsonElement extra;
    Object any;
  }

  static final String JSON = "{\"name\":\"hat\",\"size\":\"SMALL\",\"counts\":[1,22],\"parts\":[{\"name\":\"rim\"}],"
      + "\"prices\":{\"eur\":2.5},\"extra\":{\"a\":[true,null]},\"any\":[{\"b\":1}]}";
  static int calls, stop;

  static void step() {
    if (++calls == stop) throw new IllegalArgumentException("stopped");
  }

  static int run(int at) {
    calls = 0;
    stop = at;
    try {
      Order order = new Gson().fromJson(new StringReader(JSON) {
        public int read(char[] buffer, int from, int length) throws IOException {
          step();
          return super.read(buffer, from, 1);
        }
      }, Order.class);
      new Gson().toJson(order, new StringWriter() {
        public void write(int character) {
          step();
        }
      });
    } catch (RuntimeException error) {
      error.printStackTrace(System.out);
      System.out.println("====");
    }
    return calls;
  }

  public static void main(String[] args) {
    int total = run(-1);
    for (int n = 1; n <= 40; n++) run(n * total / 41);
  }
}
