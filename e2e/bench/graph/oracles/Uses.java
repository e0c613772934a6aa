import com.sun.source.tree.*;
import com.sun.source.util.*;
import java.nio.file.*;
import java.util.*;
import javax.lang.model.element.*;
import javax.tools.*;

/** Prints each use of a name that javac has resolved, with its target if that is a type or a member in the repo. */
public class Uses {
  public static void main(String[] arguments) throws Exception {
    List<String> paths = new ArrayList<>();
    for (String part : new String(System.in.readAllBytes()).split("\""))
      if (part.endsWith(".java") && !part.endsWith("module-info.java")) paths.add(part);
    JavaCompiler compiler = ToolProvider.getSystemJavaCompiler();
    StandardJavaFileManager files = compiler.getStandardFileManager(null, null, null);
    // The repo's libraries are not installed, so attribution must go on past errors.
    List<String> options = List.of("-proc:none", "-XDshould-stop.ifError=FLOW", "-Xmaxerrs", "1000000");
    JavacTask task = (JavacTask) compiler.getTask(null, files, error -> {}, options, null, files.getJavaFileObjectsFromStrings(paths));
    Iterable<? extends CompilationUnitTree> units = task.parse();
    task.analyze();
    Trees trees = Trees.instance(task);
    for (CompilationUnitTree unit : units) {
      new TreePathScanner<Void, Void>() {
        @Override
        public Void visitIdentifier(IdentifierTree node, Void none) {
          print(node, node.getName());
          return null;
        }

        @Override
        public Void visitMemberSelect(MemberSelectTree node, Void none) {
          print(node, node.getIdentifier());
          return super.visitMemberSelect(node, none);
        }

        @Override
        public Void visitMemberReference(MemberReferenceTree node, Void none) {
          print(node, node.getName());
          return super.visitMemberReference(node, none);
        }

        void print(Tree node, Name name) {
          Element element = trees.getElement(getCurrentPath());
          long end = trees.getSourcePositions().getEndPosition(unit, node);
          if (element == null || end < 0 || name.toString().matches("this|super|class|<init>|\\*")) return;
          if (element.asType().getKind() == javax.lang.model.type.TypeKind.ERROR) return;
          ElementKind kind = element.getKind();
          boolean isSymbol = kind.isClass() || kind.isInterface() || kind.isField() || kind == ElementKind.METHOD;
          TreePath home = isSymbol ? trees.getPath(element) : null;
          System.out.printf(
              "{\"path\":\"%s\",\"line\":%d,\"name\":\"%s\",\"targets\":[%s]}%n",
              unit.getSourceFile().getName(), unit.getLineMap().getLineNumber(end - 1), name,
              home == null ? "" : '"' + placeOf(home, name.toString()) + '"');
        }

        /** The line of its name, which comes after its annotations. */
        String placeOf(TreePath path, String name) {
          CompilationUnitTree home = path.getCompilationUnit();
          int at = ((com.sun.tools.javac.tree.JCTree) path.getLeaf()).pos;
          try {
            String text = home.getSourceFile().getCharContent(true).toString();
            if (path.getLeaf() instanceof ClassTree type) {
              long modifiersEnd = trees.getSourcePositions().getEndPosition(home, type.getModifiers());
              at = text.indexOf(name, (int) Math.max(at, modifiersEnd));
            }
          } catch (java.io.IOException error) {
            throw new java.io.UncheckedIOException(error);
          }
          return home.getSourceFile().getName() + ":" + home.getLineMap().getLineNumber(at);
        }
      }.scan(unit, null);
    }
  }
}
