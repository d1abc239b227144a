package esplanade.jdbc;

import java.lang.reflect.Array;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.nio.charset.StandardCharsets;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.logging.Logger;

/** Answers an engine's callbacks, on any thread. */
final class Host {
  static final Logger LOGGER = Logger.getLogger("esplanade");

  private static final int PRINT = 0;
  private static final int WARN = 1;
  private static final int LOCATE = 2;
  private static final int INVOKE = 3;

  private final ClassPath classPath;
  private final Map<String, Method> methods = new ConcurrentHashMap<>();

  Host(ClassPath classPath) {
    this.classPath = classPath;
  }

  /** Called by src/main/cpp/host.cpp. */
  private byte[] answer(int request, byte[] question) throws SQLException {
    if (request == INVOKE) return invoke(Wire.readList(Wire.over(question)));
    String text = new String(question, StandardCharsets.UTF_8);
    if (request == PRINT) System.out.print(text);
    if (request == WARN) LOGGER.warning(text);
    return Wire.utf8(request == LOCATE ? classPath.fileOf(text + ".spl", text + ".splx", text + ".dfx", text) : "");
  }

  /** Takes the method's name and its arguments. Gives the cause of a failure or null, and then the result. */
  private byte[] invoke(List<Object> call) throws SQLException {
    String name = String.valueOf(call.get(0));
    try {
      Method method = find(name, call.size() - 1);
      Class<?>[] types = method.getParameterTypes();
      Object[] arguments = new Object[types.length];
      for (int i = 0; i < types.length; i++) arguments[i] = argument(types[i], call.get(i + 1));
      return new Wire().value(null).value(method.invoke(null, arguments)).bytes();
    } catch (InvocationTargetException e) {
      return new Wire().value(name + " threw " + e.getCause()).bytes();
    } catch (SQLException | ReflectiveOperationException | RuntimeException | LinkageError e) {
      return new Wire().value("cannot invoke " + name + ": " + (e instanceof SQLException ? e.getMessage() : e))
          .bytes();
    }
  }

  private Method find(String name, int count) throws SQLException {
    String key = name + "/" + count;
    if (methods.containsKey(key)) return methods.get(key);
    int dot = name.lastIndexOf('.');
    if (dot < 0) throw Failures.misuse("write invoke(package.Class.method,...)");
    Method[] found = Arrays.stream(classPath.load(name.substring(0, dot)).getMethods())
        .filter(method -> Modifier.isStatic(method.getModifiers()) && method.getParameterCount() == count
            && method.getName().equals(name.substring(dot + 1)))
        .toArray(Method[]::new);
    if (found.length != 1) {
      throw Failures.misuse("the class has " + found.length + " public static methods of that name that take "
          + count + " arguments, and must have one");
    }
    methods.put(key, found[0]);
    return found[0];
  }

  /** A sequence becomes an array, as in esProc, unless the method asks for a List. */
  private static Object argument(Class<?> type, Object value) throws SQLException {
    if (value == null && type.isPrimitive()) throw Failures.misuse("null cannot be passed as " + type);
    if (!(value instanceof List) || !(type.isArray() || type == Object.class)) return Conversions.to(type, value);
    List<?> members = (List<?>) value;
    Class<?> memberType = type.isArray() ? type.getComponentType() : Object.class;
    Object array = Array.newInstance(memberType, members.size());
    for (int i = 0; i < members.size(); i++) Array.set(array, i, argument(memberType, members.get(i)));
    return array;
  }
}
